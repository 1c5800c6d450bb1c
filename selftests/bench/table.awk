# SPDX-License-Identifier: GPL-2.0
#
# Turns "name value" rows into the tables of docs/performance.md. A figure is
# the median of its rounds, with their range. Ratios are taken round by round.

{ value[$1, ++rounds[$1]] = $2 }

function number(x) {
	return sprintf(x >= 100 || x == int(x) ? "%.0f" : x >= 10 ? "%.1f" : "%.2f", x)
}

# Also sets "median".
function figure(name,    n, i, j, sorted) {
	n = rounds[name]
	if (!n)
		return "-"
	for (i = 1; i <= n; i++) {
		for (j = i; j > 1 && sorted[j - 1] > value[name, i]; j--)
			sorted[j] = sorted[j - 1]
		sorted[j] = value[name, i]
	}
	median = sorted[int((n + 1) / 2)]
	if (number(sorted[1]) == number(sorted[n]))
		return number(median)
	return number(median) " (" number(sorted[1]) "-" number(sorted[n]) ")"
}

# A name with one round stands for all rounds.
function at(name, i) {
	return value[name, rounds[name] < i ? 1 : i]
}

function derive(name, a, op, b,    i, x, y) {
	rounds[name] = rounds[a] && rounds[b] ? (rounds[a] > rounds[b] ? rounds[a] : rounds[b]) : 0
	for (i = 1; i <= rounds[name]; i++) {
		x = at(a, i)
		y = at(b, i)
		if (op == "max")
			value[name, i] = x > y ? x : y
		else
			value[name, i] = op == "+" ? x + y : op == "*" ? x * y : x / (y ? y : 1e-9)
	}
}

function compare(label, ours, theirs, target,    ratio) {
	derive("ratio", theirs, "/", ours)
	if (!rounds["ratio"])
		return
	ratio = figure("ratio")
	target = !target ? "" : target "x: " (median >= target ? "met" : "missed")
	print "| " label " | " figure(ours) " | " figure(theirs) " | " ratio " | " target " |"
}

function bound(label, name, limit,    text) {
	if (!rounds[name])
		return
	text = figure(name)
	limit = limit == "" ? "" : limit ": " (median <= limit ? "met" : "missed")
	print "| " label " | " text " | " limit " |"
}

function heading(columns,    rule) {
	rule = "| " columns " |"
	print "\n" rule
	gsub(/[^|]+/, "---", rule)
	print rule
}

function side_by_side() {
	heading("Measure | kc2c | perf c2c | Ratio | Target")
	compare("Instructions a sample (emulated)", "plain_kc2c_instructions", "plain_perf_instructions", 3)
	compare("... in the handler", "plain_kc2c_handler_instructions", "plain_perf_handler_instructions")
	compare("... with stacks", "stacks_kc2c_instructions", "stacks_perf_instructions", 3)
	derive("ours", "stacks_kc2c_instructions", "+", "stacks_unwind_instructions")
	derive("theirs", "stacks_perf_instructions", "+", "stacks_unwind_instructions")
	compare("... with stacks and the driver's unwinding", "ours", "theirs")
	compare("Transfers for 1,000 samples (emulated)", "plain_kc2c_transfers", "plain_perf_transfers", 10)

	derive("stop", "large_stop_minsn", "*", "pace")
	derive("ours", "stop", "+", "large_text_ms")
	compare("Last sample to report, ms (stop estimated)", "ours", "perf_report_ms", 20)
	compare("... the report alone", "large_text_ms", "perf_report_ms")
	derive("process", "large_stop_mb", "max", "large_text_mb")
	derive("ours", "process", "+", "tables_mb")
	compare("... MB, with the module's tables", "ours", "perf_report_mb", 50)
	compare("Saved profile, kB", "profile_kb", "perf_kb", 100)
	compare("Report on perf.data, ms", "import_ms", "perf_report_ms", 10)
	compare("... MB", "import_mb", "perf_report_mb", 20)
}

function alone() {
	heading("Measure | kc2c | At most")
	bound("Samples in the long recording (emulated)", "samples")
	bound("... % of them dropped", "dropped")
	bound("Report on its perf.data with the kernel's DWARF, ms", "dwarf_ms", 1000)
	bound("kc2c's own lines in its top 20 (emulated)", "own_lines", 0)
	bound("doctor, seconds in the guest (emulated)", "doctor_s")
	bound("CPUs with tables on another node (emulated)", "remote_tables", 0)
	bound("Classify and insert, hot line, ns", "hot_ns", 25)
	bound("... with constant eviction", "evicting_ns", 100)
	bound("Insert and merge, 1M samples of 1M lines, ns", "base_ns")
	bound("... 10M samples", "more_samples_ns")
	bound("... 10M lines", "more_lines_ns")
	derive("most", "more_samples_mb", "max", "more_lines_mb")
	derive("growth", "most", "/", "base_mb")
	bound("... growth in memory, times", "growth", 1)
	bound("Collector for 512 CPUs, % of one CPU", "large_cpu", 5)
	bound("... MB", "large_mb", 256)
	bound("... % of samples dropped", "large_dropped")
	bound("... % of one CPU with -F 4000", "large_4000_cpu")
}

function command(label, name) {
	print "| " label " | " figure("small_" name "_ms") " | " figure("stacks_" name "_ms") " | " \
		figure("large_" name "_ms") " |"
}

function counted(label, name) {
	derive("ms", name "_minsn", "*", "pace")
	print "| " label " | " figure(name "_minsn") " | " figure("ms") " |"
}

function commands() {
	heading("Command, ms | Small profile | With stacks | Long recording")
	command("report", "text")
	command("report -v -g --show-all", "verbose")
	command("report --by type", "type")
	command("report --by function", "function")
	command("report --json", "json")
	command("report --html", "html")
	command("layout", "layout")
	command("diff", "diff")
	command("top FILE, first screen", "top")

	heading("Command | Million instructions (emulated) | Estimated ms")
	counted("start", "start")
	counted("status", "status")
	counted("stop, small profile", "small_stop")
	counted("stop, long recording", "large_stop")
	counted("stop, stripped program", "stripped_stop")
	counted("stop, program with DWARF", "user_stop")
	counted("top, one refresh", "refresh")
}

END {
	# What needs the guest is timed at the pace of a report, which runs both there and here.
	derive("pace", "large_text_ms", "/", "large_report_minsn")
	side_by_side()
	alone()
	commands()
}
