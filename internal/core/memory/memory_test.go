package memory

import (
	"errors"
	"math"
	"strings"
	"testing"
)

func TestFormat(t *testing.T) {
	for bytes, want := range map[int64]string{0: "0 B", 999: "999 B", 1000: "0.977 KiB", 3 << 19: "1.5 MiB", math.MaxInt64: "8 EiB"} {
		if got := Format(bytes); got != want {
			t.Errorf("%d bytes read as %q, want %q", bytes, got, want)
		}
	}
}

func TestCheckNamesTheThingAndTheWayOn(t *testing.T) {
	if err := errors.Join(Check("a", 10, 10, ""), Check("a", math.MaxInt64, 0, "")); err != nil {
		t.Error(err)
	}
	const want = "the table needs about 2 MiB of memory, over the limit of 1 MiB; lower n, or raise --max-memory"
	if err := Check("the table", 2<<20, 1<<20, "lower n"); err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}

func TestARefusedTakeCountsNothing(t *testing.T) {
	b := Budget{Limit: 100}
	if err := b.Take("a", 60); err != nil {
		t.Fatal(err)
	}
	if err := b.Take("b", 41); err == nil || !strings.Contains(err.Error(), "60 B of the limit of 100 B is in use") {
		t.Errorf("got %v", err)
	}
	if err := b.Take("c", math.MaxInt64); err == nil || b.Used() != 60 {
		t.Errorf("got %v, with %d bytes used", err, b.Used())
	}
	b.Release(60)
	if err := b.Take("b", 100); err != nil {
		t.Error(err)
	}
}
