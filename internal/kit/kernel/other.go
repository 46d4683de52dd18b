//go:build !amd64

package kernel

// Other CPUs never take the vector path, so these only let the dispatch compile.

const unreachable = "kernel: AVX2 on a CPU without it"

func sweepAVX2(_, _, _, _, _, _ *int32, _ []int32, _ int, _ float32, _, _ int, _ []int32, _ *int32) (next, n int) {
	panic(unreachable)
}

func filterAVX2(_, _ *int32, _ *float64, _ *uint64, _ *float64, _ []int32, _ *int32, _ int, _, _ float64) {
	panic(unreachable)
}

func turnsAVX2(*uint64, []int32, *uint32) { panic(unreachable) }

func gatherAVX2(_, _ *float64, _ []int32, _ int) { panic(unreachable) }

func streamAVX2(_, _ *float64, _ int) { panic(unreachable) }

func prefetchAVX2(*byte, int, []int32) { panic(unreachable) }

func driftAVX2(_ *float64, _ []int32, _, _ *int32, _ float64) uint32 { panic(unreachable) }

func rankAVX2(*int32, []int32) { panic(unreachable) }

func dropAVX2(_ *uint64, _ []int32, _ *int32, _, _, _ uint32) { panic(unreachable) }

func sumAVX2(*uint64, []float64, float64, float64) (coarse, fine uint64) { panic(unreachable) }

func nearAVX2(*int, *float64, []uint64, *int32, *float64) int { panic(unreachable) }

func measureAVX2(_ *float64, _ *uint8, _ []float64, _, _, _ *float64, _, _ float64) {
	panic(unreachable)
}

func hearAVX2(*int32, *float64, []int32, *float64) int { panic(unreachable) }

func sumsAVX2(_, _ *float64, _ []int32) { panic(unreachable) }

func indicesAVX2(*int32, []uint8) int { panic(unreachable) }

func spreadAVX2(_ *float64, _ *int64, _ *uint8, _ []int32, _, _ *float64, _ float64) {
	panic(unreachable)
}

func pierceAVX2(*uint8, *float32, *float32, int) { panic(unreachable) }

func grazeAVX2(_, _ *float64, _ *int32, _ int, _, _ float64) (uint64, uint64) { panic(unreachable) }

func arriveAVX2(_ *float64, _ []int32, _ *float64, _ *int64, _ *int32, _, _ *float64, _ int64, _ float64) {
	panic(unreachable)
}

func overlapAVX2(_ *float64, _ []int32, _ *int32, _ *float64, _ *int64, _ int64, _, _ float64) {
	panic(unreachable)
}
