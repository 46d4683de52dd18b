package kernel

import "syscall"

// adviseHuge widens the range to whole huge pages. It is only a hint, so its failure does not matter.
func adviseHuge(start, size uintptr) {
	from, to := start&^(hugePage-1), (start+size+hugePage-1)&^(hugePage-1)
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, from, to-from, syscall.MADV_HUGEPAGE)
}
