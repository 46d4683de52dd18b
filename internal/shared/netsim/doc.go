// Package netsim holds the tests that run a hub and its clients on a simulated network.
//
// Time is virtual and every delay, stall and broken connection comes from a seed, so a failure
// repeats exactly. Try more seeds with: go test ./internal/shared/netsim -run Hostile -seeds 500
package netsim
