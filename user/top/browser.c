// SPDX-License-Identifier: GPL-2.0
#include "top/browser.h"

#include <ctype.h>
#include <curses.h>
#include <unistd.h>

#include "output/text.h"
#include "top/listing.h"
#include "util/stream.h"

#define KEY_ESCAPE 27
#define KEY_DEL 127
#define ESCAPE_DELAY_MS 50
#define MIN_WIDTH 40

enum page {
	PAGE_LIST,
	PAGE_DETAIL,
	PAGE_HELP,
};

struct text {
	char *bytes;
	VEC(char *) lines;
};

struct browser {
	SCREEN *screen;
	const struct analysis *total;
	const struct analysis *window;
	bool show_total;
	bool paused;
	bool typing;
	enum page page;
	enum order order;
	struct report_options options;
	char filter[64];
	struct listing listing;
	struct text header;
	struct text body;
	/* The selection follows its finding from one refresh to the next, once it was moved. */
	int selected;
	u64 identity;
	bool pinned;
	int first; /* line of the body on the screen */
	int column;
};

static const char help[] =
	"Up Down j k PgUp PgDn Home End   move; Left and Right scroll a wide table\n"
	"Enter, d                         open a finding: its fields and stacks\n"
	"Esc, q                           go back; q in the list quits\n"
	"Tab, or l t f                    by line, by type, by function\n"
	"s                                sort by contention, writes, latency or name\n"
	"/                                search objects, fields, functions and verdicts\n"
	"w                                the latest window, or the total\n"
	"Space                            pause, or go on\n"
	"a v n                            all accesses, every figure, node details\n"
	"? h                              this help\n\n";

static const struct analysis *shown(const struct browser *browser)
{
	return browser->window && !browser->show_total ? browser->window : browser->total;
}

static void text_free(struct text *text)
{
	free(text->bytes);
	vec_free(&text->lines);
}

static bool is_waiting(const struct browser *browser)
{
	return browser->window && !browser->total->profile->meta.duration_ns;
}

static void print_header(FILE *out, const struct browser *browser)
{
	if (is_waiting(browser))
		return;
	text_header(out, shown(browser), &browser->options);
	vec_for_each(remark, &shown(browser)->summary.remarks) {
		if (remark->kind == NOTE_BLIND) {
			fprintf(out, "Warning: %s\n", remark->text);
			break;
		}
	}
}

static bool has_selection(const struct browser *browser)
{
	const struct listing *listing = &browser->listing;

	return browser->selected < (int)listing->rows.len &&
	       listing->rows.items[browser->selected].identity == browser->identity;
}

static void print_body(FILE *out, const struct browser *browser)
{
	const struct listing *listing = &browser->listing;

	if (is_waiting(browser)) {
		fputs("Sampling...\n", out);
	} else if (browser->page == PAGE_HELP) {
		fputs(help, out);
		text_remarks(out, shown(browser), &browser->options);
	} else if (browser->page == PAGE_DETAIL && has_selection(browser)) {
		listing_print_row(out, listing, browser->selected, &browser->options);
	} else if (browser->page == PAGE_DETAIL) {
		fputs("It was not contended in this window.\n", out);
	} else if (listing->rows.len) {
		listing_print(out, listing, &browser->options);
	} else {
		fprintf(out, "%s\n",
			shown(browser)->lines.len ? "Nothing matches." :
						    text_conclusion(shown(browser)));
	}
}

static void render(struct text *text, const struct browser *browser,
		   void (*print)(FILE *out, const struct browser *browser))
{
	size_t size;
	FILE *out;

	text_free(text);
	out = xmemstream(&text->bytes, &size);
	print(out, browser);
	fclose(out);
	for (char *rest = text->bytes; rest && *rest;)
		*vec_push(&text->lines) = strsep(&rest, "\n");
}

static void select_row(struct browser *browser, int row)
{
	const int count = browser->listing.rows.len;

	browser->selected = clamp_t(int, row, 0, max(count - 1, 0));
	if (count)
		browser->identity = browser->listing.rows.items[browser->selected].identity;
}

static void rebuild(struct browser *browser)
{
	struct listing *listing = &browser->listing;
	int row = browser->pinned ? -1 : 0;

	browser->options.width = max(COLS, MIN_WIDTH);
	listing_free(listing);
	listing_init(listing, shown(browser), browser->options.view, browser->order,
		     browser->filter);
	vec_for_each(each, &listing->rows)
		if (row < 0 && each->identity == browser->identity)
			row = vec_index(&listing->rows, each);
	if (row >= 0 || browser->page != PAGE_DETAIL)
		select_row(browser, row >= 0 ? row : browser->selected);
	render(&browser->header, browser, print_header);
	render(&browser->body, browser, print_body);
}

static void draw_line(int y, const char *text, int column, attr_t style)
{
	text += text_fit(text, column);
	attrset(style);
	mvhline(y, 0, ' ' | style, COLS);
	mvaddnstr(y, 0, text, text_fit(text, COLS));
	attrset(A_NORMAL);
}

static void draw_status(const struct browser *browser)
{
	static const char *const views[NR_VIEWS] = { "line", "type", "function" };
	const char *span = shown(browser) == browser->window ? "window" : "total";
	char *status __free = NULL;

	if (browser->typing)
		status = xasprintf("/%s", browser->filter);
	else
		status = xasprintf("%s%s | by %s | sort: %s%s%s | ? help, q %s", span,
				   browser->paused ? ", paused" : "", views[browser->options.view],
				   order_names[browser->order], *browser->filter ? " | /" : "",
				   browser->filter, browser->page == PAGE_LIST ? "quit" : "back");
	draw_line(LINES - 1, status, 0, A_REVERSE);
}

/* The lines that scroll: the titles of the list stay. */
static int body_top(const struct browser *browser)
{
	return min_t(int, browser->header.lines.len + 1, LINES / 3) + (browser->page == PAGE_LIST);
}

static int body_height(const struct browser *browser)
{
	return max(LINES - 1 - body_top(browser), 1);
}

static void draw(struct browser *browser)
{
	const int titles = browser->page == PAGE_LIST;
	const int top = body_top(browser), height = body_height(browser);
	const int count = browser->body.lines.len - titles;

	if (titles)
		browser->first = clamp_t(int, browser->first, browser->selected - height + 1,
					 browser->selected);
	browser->first = clamp_t(int, browser->first, 0, max(count - height, 0));

	erase();
	for (int y = 0; y < top - titles && y < (int)browser->header.lines.len; y++)
		draw_line(y, browser->header.lines.items[y], 0, A_NORMAL);
	if (titles)
		draw_line(top - 1, browser->body.lines.items[0], 0, A_BOLD);
	for (int i = browser->first; i < min(count, browser->first + height); i++)
		draw_line(top + i - browser->first, browser->body.lines.items[i + titles],
			  browser->column, titles && i == browser->selected ? A_REVERSE : A_NORMAL);
	draw_status(browser);
	refresh();
}

static void turn_to(struct browser *browser, enum page page)
{
	browser->pinned |= page == PAGE_DETAIL;
	browser->page = page;
	browser->first = 0;
	browser->column = 0;
}

static void switch_view(struct browser *browser, enum view view)
{
	browser->options.view = view;
	browser->pinned = false;
	turn_to(browser, PAGE_LIST);
}

static void type_key(struct browser *browser, int key)
{
	const size_t len = strlen(browser->filter);

	if (key == KEY_ESCAPE)
		memset(browser->filter, 0, sizeof(browser->filter));
	else if ((key == KEY_BACKSPACE || key == KEY_DEL || key == '\b') && len)
		browser->filter[len - 1] = '\0';
	else if (isascii(key) && isprint(key) && len + 1 < sizeof(browser->filter))
		browser->filter[len] = key;
	browser->typing = key != KEY_ESCAPE && key != '\n' && key != KEY_ENTER;
}

/* The lines that @key moves by, or 0. */
static int distance(const struct browser *browser, int key)
{
	switch (key) {
	case KEY_DOWN:
	case 'j':
		return 1;
	case KEY_UP:
	case 'k':
		return -1;
	case KEY_NPAGE:
		return body_height(browser);
	case KEY_PPAGE:
		return -body_height(browser);
	case KEY_END:
		return browser->body.lines.len;
	case KEY_HOME:
		return -(int)browser->body.lines.len;
	default:
		return 0;
	}
}

/* Returns false if it is not a key that moves. */
static bool move_key(struct browser *browser, int key)
{
	const int lines = distance(browser, key);

	if (browser->page != PAGE_LIST && (key == KEY_LEFT || key == KEY_RIGHT)) {
		browser->column = max(browser->column + (key == KEY_LEFT ? -COLS : COLS) / 2, 0);
		return true;
	}
	if (browser->page == PAGE_LIST && lines) {
		select_row(browser, browser->selected + lines);
		browser->pinned = true;
	} else {
		browser->first += lines;
	}
	return lines;
}

static void option_key(struct browser *browser, int key)
{
	struct report_options *options = &browser->options;

	switch (key) {
	case 's':
		browser->order = (browser->order + 1) % NR_ORDERS;
		browser->pinned = browser->page == PAGE_DETAIL;
		break;
	case 'w':
		browser->show_total = !browser->show_total;
		break;
	case ' ':
		browser->paused = browser->window && !browser->paused;
		break;
	case 'a':
		options->show_all = !options->show_all;
		break;
	case 'v':
		options->verbose = !options->verbose;
		break;
	case 'n':
		options->node_info = (options->node_info + 1) % 3;
		options->verbose = true;
		break;
	}
}

static void command_key(struct browser *browser, int key)
{
	switch (key) {
	case '\n':
	case KEY_ENTER:
	case 'd':
		if (browser->page == PAGE_LIST && browser->listing.rows.len)
			turn_to(browser, PAGE_DETAIL);
		break;
	case KEY_ESCAPE:
		if (browser->page == PAGE_LIST)
			memset(browser->filter, 0, sizeof(browser->filter));
		fallthrough;
	case 'q':
		turn_to(browser, PAGE_LIST);
		break;
	case '?':
	case 'h':
		turn_to(browser, browser->page == PAGE_HELP ? PAGE_LIST : PAGE_HELP);
		break;
	case '\t':
		switch_view(browser, (browser->options.view + 1) % NR_VIEWS);
		break;
	case 'l':
	case 't':
	case 'f':
		switch_view(browser, key == 'l' ? VIEW_LINE :
				     key == 't' ? VIEW_TYPE :
						  VIEW_FUNCTION);
		break;
	case '/':
		memset(browser->filter, 0, sizeof(browser->filter));
		browser->typing = true;
		switch_view(browser, browser->options.view);
		break;
	default:
		option_key(browser, key);
	}
}

bool browser_handle_input(struct browser *browser)
{
	for (int key; (key = getch()) != ERR; draw(browser)) {
		if (browser->typing)
			type_key(browser, key);
		else if (key == 'q' && browser->page == PAGE_LIST)
			return false;
		else if (move_key(browser, key))
			continue;
		else
			command_key(browser, key);
		rebuild(browser);
	}
	return true;
}

void browser_show(struct browser *browser, const struct analysis *total,
		  const struct analysis *window)
{
	browser->total = total;
	browser->window = window;
	rebuild(browser);
	draw(browser);
}

bool browser_is_paused(const struct browser *browser)
{
	return browser->paused;
}

static void restore_terminal(void)
{
	if (stdscr && !isendwin())
		endwin();
}

int browser_create(struct browser **browser)
{
	SCREEN *screen;

	screen = newterm(NULL, stdout, stdin);
	if (!screen)
		return fail(ENOTTY, "the terminal '%s' is unknown: set TERM", getenv("TERM") ?: "");
	atexit(restore_terminal);
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, true);
	nodelay(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);

	*browser = xcalloc(1, sizeof(**browser));
	(*browser)->screen = screen;
	(*browser)->options.stacks = true;
	return 0;
}

void browser_destroy(struct browser *browser)
{
	restore_terminal();
	delscreen(browser->screen);
	listing_free(&browser->listing);
	text_free(&browser->header);
	text_free(&browser->body);
	free(browser);
}
