// SPDX-License-Identifier: GPL-2.0
#include <linux/bitfield.h>
#include <linux/io.h>
#include <linux/mm.h>
#include <linux/pgtable.h>
#include <linux/sched/task.h>
#include <linux/vmalloc.h>

#include "translate.h"

/*
 * @entry maps @size bytes, at any level: on these architectures a huge entry
 * has the form of a PTE, but for bits below its alignment.
 */
static u64 leaf_phys(pte_t entry, unsigned long addr, unsigned long size)
{
	return ALIGN_DOWN(PFN_PHYS(pte_pfn(entry)), size) | (addr & (size - 1));
}

#if defined(CONFIG_X86_64)

static noinline u64 mapped_phys(unsigned long addr)
{
	unsigned int level;
	pte_t *ptep, pte;

	/* The walk ignores the high bits, and would find an alias. */
	if (!__is_canonical_address(addr, __VIRTUAL_MASK_SHIFT + 1))
		return 0;
	ptep = lookup_address(addr, &level);
	if (!ptep)
		return 0;
	pte = ptep_get(ptep);
	if (!(pte_flags(pte) & _PAGE_PRESENT))
		return 0;
	return leaf_phys(pte, addr, page_level_size(level));
}

#elif defined(CONFIG_ARM64)

#define PAR_ADDRESS GENMASK_ULL(51, 12)

/* No walker of the kernel's tables is exported, so ask the MMU. */
static noinline u64 mapped_phys(unsigned long addr)
{
	const u64 saved = read_sysreg_par();
	u64 par;

	asm volatile("at s1e1r, %0" : : "r"(addr));
	isb();
	par = read_sysreg_par();
	write_sysreg(saved, par_el1);
	return par & SYS_PAR_EL1_F ? 0 : (par & PAR_ADDRESS) | (addr & (SZ_4K - 1));
}

#else

/* With the hash MMU the vmemmap is in no page table: it stays virtual. */
static noinline u64 mapped_phys(unsigned long addr)
{
	struct page *page = is_vmalloc_addr((void *)addr) ? vmalloc_to_page((void *)addr) : NULL;

	return page ? PFN_PHYS(page_to_pfn(page)) | offset_in_page(addr) : 0;
}

#endif

/* Many stores are to the task's own stack, whose pages are listed. */
static u64 stack_phys(unsigned long addr)
{
	const struct vm_struct *stack = task_stack_vm_area(current);
	const unsigned long offset = stack ? addr - (unsigned long)stack->addr : THREAD_SIZE;

	if (offset >= THREAD_SIZE)
		return 0;
	return PFN_PHYS(page_to_pfn(stack->pages[offset >> PAGE_SHIFT])) | offset_in_page(offset);
}

u64 kc2c_kernel_phys(unsigned long addr)
{
	/* Most are in the linear map, and that takes one comparison to tell. */
	if (addr - PAGE_OFFSET < (unsigned long)high_memory - PAGE_OFFSET)
		return __pa(addr);
	return stack_phys(addr) ?: mapped_phys(addr);
}

/*
 * An NMI can land in a context switch, when the task's tables are no longer the
 * CPU's. Freeing them would then not wait for this CPU.
 */
static bool is_loaded(const struct mm_struct *mm)
{
#ifdef CONFIG_X86_64
	return read_cr3_pa() == __pa(mm->pgd);
#else
	return true;
#endif
}

/*
 * perf uses get_user_page_fast_only() for this, but taking a reference writes
 * to the struct page, and so would cause the sharing that we look for.
 */
u64 kc2c_user_phys(unsigned long addr)
{
	struct mm_struct *mm = current->mm;
	pgd_t *pgdp, pgd;
	p4d_t *p4dp, p4d;
	pud_t *pudp, pud;
	pmd_t pmd;
	pte_t pte;

	if (!mm || addr >= TASK_SIZE || !is_loaded(mm))
		return 0;

	pgdp = pgd_offset(mm, addr);
	pgd = READ_ONCE(*pgdp);
	if (!pgd_present(pgd))
		return 0;

	p4dp = p4d_offset_lockless(pgdp, pgd, addr);
	p4d = READ_ONCE(*p4dp);
	if (!p4d_present(p4d) || p4d_bad(p4d))
		return 0;

	pudp = pud_offset_lockless(p4dp, p4d, addr);
	pud = READ_ONCE(*pudp);
	if (!pud_present(pud))
		return 0;
	if (pud_leaf(pud))
		return leaf_phys(__pte(pud_val(pud)), addr, PUD_SIZE);
	if (pud_bad(pud))
		return 0;

	pmd = READ_ONCE(*pmd_offset_lockless(pudp, pud, addr));
	if (!pmd_present(pmd))
		return 0;
	if (pmd_leaf(pmd))
		return leaf_phys(__pte(pmd_val(pmd)), addr, PMD_SIZE);
	if (pmd_bad(pmd))
		return 0;

	pte = READ_ONCE(*pte_offset_kernel(&pmd, addr));
	return pte_present(pte) ? leaf_phys(pte, addr, PAGE_SIZE) : 0;
}
