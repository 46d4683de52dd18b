//go:build !amd64

package kernel

func eightAVX2(_ *float64, _, _ *float32) { panic(unreachable) }
