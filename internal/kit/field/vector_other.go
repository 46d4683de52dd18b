//go:build !amd64

package field

func (*Stencil[T]) innerVector(_, _, _, _ []T) bool { return false }
