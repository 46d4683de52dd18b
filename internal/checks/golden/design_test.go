package golden

import (
	"fmt"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/retick/retick/internal/sweep/design"
)

// A study stores only the recipe of its points, so they must be the same in every release and on every CPU.
func TestDesignsAreTheSameEverywhere(t *testing.T) {
	const keys, samples = 3, 32
	spans := [keys]design.Range{{Low: -0.3, High: 7.1}, {Low: 5, High: 80, Log: true}, {Low: 1, High: 1000, Log: true, Whole: true}}
	digest, outputs := xxh3.New(), make([]float64, samples*design.BlockRows(keys))
	for key, span := range spans {
		latin, sobol := design.Latin(7, fmt.Sprint("key", key), int64(len(outputs))), design.Saltelli(7, key, keys)
		for row := range outputs {
			outputs[row] += span.At(sobol(int64(row)))
			fmt.Fprintln(digest, span.At(latin(int64(row))), outputs[row])
		}
	}
	indices, _, err := design.Indices(outputs, keys)
	fmt.Fprintln(digest, indices, err)
	if got := fmt.Sprintf("%016x", digest.Sum64()); got != "4e4a79bc127e3c2e" {
		t.Errorf("the digest is %s", got)
	}
}
