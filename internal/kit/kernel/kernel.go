// Package kernel holds the inner loops of the neighbour search and the radio, each as a portable
// function and an AVX2 twin that does the same IEEE operations. The twin is chosen at run time,
// unless RETICK_SIMD=off.
//
// The twins check no bounds, and write whole vectors: each function states the slack that it needs.
package kernel

import (
	"os"
	"strings"

	"golang.org/x/sys/cpu"
)

//go:generate go run -C gen . -out ../avx2_amd64.s -stubs ../avx2_amd64.go -pkg kernel

// Slack is how many elements past its end a kernel may read or write.
const Slack = 8

var vector = cpu.X86.HasAVX2 && cpu.X86.HasPOPCNT && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && !strings.EqualFold(os.Getenv("RETICK_SIMD"), "off")

// Name returns "avx2" or "portable".
func Name() string {
	if vector {
		return "avx2"
	}
	return "portable"
}

// OneIf returns 1 or 0. It compiles without a branch, where one would be mispredicted.
func OneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}
