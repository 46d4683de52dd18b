//go:build !js

package app

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

const (
	defaultMaxMemory = 8 << 30
	maxWorkers       = 1024
)

// byteSize is a flag such as 512MiB or 2G. Every unit is a power of 1024.
type byteSize int64

func (b *byteSize) Type() string { return "size" }

func (b *byteSize) String() string {
	n, unit := int64(*b), 0
	for ; n != 0 && n%1024 == 0 && unit < 4; n /= 1024 {
		unit++
	}
	return strconv.FormatInt(n, 10) + [...]string{"", "KiB", "MiB", "GiB", "TiB"}[unit]
}

func (b *byteSize) Set(text string) error {
	text = strings.ToLower(strings.TrimSpace(text))
	number := strings.TrimRight(text, "kmgtib")
	unit := strings.TrimSuffix(strings.TrimSuffix(text[len(number):], "b"), "i")
	scale := map[string]float64{"": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40}[unit]
	n, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if n *= scale; err == nil && n >= 1 && n < 1<<62 {
		*b = byteSize(n)
		return nil
	}
	return errors.New("want a size such as 512MiB or 4GiB")
}

// workerCount is a flag for a number of cores. Zero is all of them.
type workerCount int

func (w *workerCount) Type() string   { return "int" }
func (w *workerCount) String() string { return strconv.Itoa(int(*w)) }

func (w *workerCount) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 || n > maxWorkers {
		return fmt.Errorf("want 1 to %d, or 0 for all cores", maxWorkers)
	}
	*w = workerCount(n)
	return nil
}
