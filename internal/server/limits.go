package server

import "github.com/retick/retick/internal/hosting"

// Limits are the quotas that each tenant gets.
type Limits = hosting.Limits

// Limits that no real use comes near, and so have no flag.
const (
	maxFiles          = 100
	maxInputs         = 10_000  // of one step
	maxSmallBodyBytes = 1 << 20 // of a request that carries no arrays or files
	maxStrangerBytes  = 8 << 10 // of a request that needs no token
	// The body of a step may have maxInputBytes, and inputBytesPerByte more for each byte of the world.
	maxInputBytes     = 8 << 20
	inputBytesPerByte = 8
)
