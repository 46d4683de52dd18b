package mt19937

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/retick/retick/internal/testkit/validation"
)

func word(seed uint32, n int) (w uint32) {
	var s State
	s.Seed(seed)
	for range n {
		w = s.Uint32()
	}
	return w
}

func TestValidMersenneTwister(t *testing.T) {
	validation.Random.Equal(t, "MT19937, seed 5489, first word", word(5489, 1), uint32(3499211612))
	validation.Random.Equal(t, "MT19937, seed 5489, word 10,000", word(5489, 10000), uint32(4123659995))
	validation.Random.Equal(t, "MT19937, seed 42, first word", word(42, 1), uint32(1608637542))
}

const continuer = `#include <iostream>
#include <random>
int main() {
	std::mt19937 g;
	std::cin >> g;
	g.discard(999);
	std::cout << g() << "\n" << g;
}`

func TestValidTextStateLoadsIntoCPlusPlus(t *testing.T) {
	if _, err := exec.LookPath("g++"); err != nil && os.Getenv("CI") == "" {
		t.Skip("needs g++")
	}
	program := filepath.Join(t.TempDir(), "continue")
	compile := exec.Command("g++", "-x", "c++", "-o", program, "-")
	compile.Stdin = strings.NewReader(continuer)
	if out, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("g++: %v\n%s", err, out)
	}
	var s State
	s.Seed(7)
	for range 700 {
		s.Uint32()
	}
	run := exec.Command(program)
	run.Stdin = strings.NewReader(s.String())
	out, err := run.Output()
	if err != nil {
		t.Fatal(err)
	}
	theirs, text, _ := strings.Cut(string(out), "\n")
	validation.Random.Equal(t, "Word 1,000 after our text state, against g++'s std::mt19937", word(7, 1700), theirs)
	back, err := Parse(text)
	if err != nil || back.Uint32() != word(7, 1701) {
		t.Errorf("g++'s text state does not continue here: %v", err)
	}
}

func TestParseNamesTheFault(t *testing.T) {
	words := strings.Repeat("1 ", 623)
	for text, want := range map[string]string{
		"": "has 0 numbers", words + "-1 0": "number 624", words + "4294967296 0": "32-bit", words + "1 625": "index is 625",
		strings.Repeat("0 ", 625): "all zeros",
	} {
		if _, err := Parse(text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(strings.Repeat("7 ", 625))
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Parse(text)
		if err != nil {
			return
		}
		if again, err := Parse(s.String()); err != nil || again != s {
			t.Fatalf("it does not read back: %v", err)
		}
		s.Uint32()
	})
}
