//! Hints for large tables that are read at random. They change no result.

const CACHE_LINE: usize = 64;

/// Starts to load the cache line of `value`.
#[inline(always)]
pub fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has the instruction, and it changes no memory.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(
            std::ptr::from_ref(value).cast(),
        );
    }
    let _ = value;
}

/// Starts to load all the cache lines of `values`, which need not start where one does.
#[inline(always)]
pub fn prefetch_all<T>(values: &[T]) {
    for line in values.chunks((CACHE_LINE / size_of::<T>()).max(1)) {
        prefetch(&line[0]);
    }
    if let Some(last) = values.last() {
        prefetch(last);
    }
}

/// Asks for huge pages under memory that has not been touched yet, which saves page faults and walks.
pub fn prefer_huge_pages<T>(memory: &mut [T]) {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let start = memory.as_mut_ptr().cast::<u8>();
        let skipped = start.align_offset(HUGE_PAGE);
        let length = size_of_val(memory).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if length > 0 {
            // SAFETY: the range lies within `memory`, whose contents this advice leaves alone.
            unsafe { libc::madvise(start.add(skipped).cast(), length, libc::MADV_HUGEPAGE) };
        }
    }
    let _ = memory;
}
