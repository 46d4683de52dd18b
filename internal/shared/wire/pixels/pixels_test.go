package pixels

import (
	"bytes"
	"image"
	"testing"

	"pgregory.net/rapid"
)

func TestDifferencesRebuildEveryImage(t *testing.T) {
	var e Encoder
	rapid.Check(t, func(t *rapid.T) {
		w, h := rapid.IntRange(1, 40).Draw(t, "w"), rapid.IntRange(1, 9).Draw(t, "h")
		truth, _ := Black(w, h)
		seen, _ := Black(w, h)
		var before *image.RGBA
		for range 4 {
			for _, i := range rapid.SliceOf(rapid.IntRange(0, w*h-1)).Draw(t, "changed") {
				truth.Pix[4*i+i%3] += 17
			}
			if err := Apply(seen, e.Diff(before, truth)); err != nil || !bytes.Equal(seen.Pix, truth.Pix) {
				t.Fatalf("the images differ; error %v", err)
			}
			before = &image.RGBA{Pix: bytes.Clone(truth.Pix)}
		}
	})
}

func TestADifferenceOfAnotherSizeIsRefused(t *testing.T) {
	large, _ := Black(9, 9)
	small, _ := Black(8, 8)
	if err := Apply(small, new(Encoder).Diff(nil, large)); err == nil {
		t.Fatal("81 pixels fitted into 64")
	}
	if _, err := Black(MaxSide+1, 1); err == nil {
		t.Fatal("an image over the limit was made")
	}
}

// The fuzzer writes the plain stream, as it would seldom get past DEFLATE.
func FuzzApply(f *testing.F) {
	f.Add([]byte{2, 1, 7, 9, 5, 3, 0, 1, 0})
	var e Encoder
	f.Fuzz(func(t *testing.T, plain []byte) {
		img, _ := Black(5, 5)
		_ = Apply(img, plain)
		_ = Apply(img, e.compress(plain))
		if !img.Opaque() {
			t.Fatal("a difference changed an alpha")
		}
	})
}
