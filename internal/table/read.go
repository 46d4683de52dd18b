package table

import (
	"errors"
	"io"

	"github.com/retick/retick/sim"
)

// Read reads the wanted columns of a CSV or Parquet file, as floats.
func Read(name string, contents io.Reader, want [][]string) (sim.File, error) {
	return sim.File{}, errors.ErrUnsupported
}
