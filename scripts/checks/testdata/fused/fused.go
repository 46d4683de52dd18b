// Package fused holds the fault that the scan for fused operations must find.
package fused

// MulAdd rounds once on arm64, and twice on amd64.
func MulAdd(a, b, c float64) float64 { return a*b + c }
