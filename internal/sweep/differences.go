package sweep

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/retick/retick/sim"
)

// fact is one thing that decides a study's results.
type fact struct{ name, value string }

// facts lists them all, in a form that ignores layout, comments and the order of fixed keys.
func (s *Study) facts() []fact {
	facts := []fact{
		{"model", s.Model}, {"the model's revision", strconv.Itoa(s.Revision)},
		{"replicates", strconv.FormatInt(s.Replicates, 10)},
	}
	if s.AverageFrom >= 0 {
		facts = append(facts, fact{"average_from", strconv.FormatInt(s.AverageFrom, 10)})
	}
	if s.Driven {
		facts = append(facts, fact{"the driver", "a Python function"})
	}
	var swept []string
	for _, k := range s.Keys {
		facts = append(facts, fact{k.Name, k.String()})
		for i, file := range k.Files {
			digest := xxh3.New()
			fmt.Fprintf(digest, "%q %v", file.Text, file.Columns)
			facts = append(facts, fact{"the digest of " + k.Values[i], fmt.Sprintf("%016x", digest.Sum64())})
		}
		if k.Swept {
			swept = append(swept, k.Name)
		}
	}
	facts = append(facts, fact{"the order of the lists", "(" + strings.Join(swept, ", ") + ")"})
	slices.SortStableFunc(facts, func(a, b fact) int { return strings.Compare(a.name, b.name) })
	return facts
}

func (s *Study) digest() uint64 {
	digest := xxh3.New()
	for _, f := range s.facts() {
		fmt.Fprintf(digest, "%q %q\n", f.name, f.value)
	}
	return digest.Sum64()
}

// checkSame compares the study with the one in a folder. The advice ends the refusal.
func (s *Study) checkSame(dir, advice string) error {
	data, err := os.ReadFile(filepath.Join(dir, studyFile))
	if err != nil {
		return err
	}
	stored, err := decode(data)
	if err != nil {
		return fmt.Errorf("%s: %w", filepath.Join(dir, studyFile), err)
	}
	sides := map[string]*[2]string{}
	var names []string
	for side, facts := range [][]fact{stored.facts(), s.facts()} {
		for _, f := range facts {
			if sides[f.name] == nil {
				sides[f.name], names = &[2]string{"unset", "unset"}, append(names, f.name)
			}
			sides[f.name][side] = f.value
		}
	}
	var lines strings.Builder
	for _, name := range names {
		if was, is := sides[name][0], sides[name][1]; was != is {
			fmt.Fprintf(&lines, "\n  %s was %.200s and is now %.200s", name, was, is)
		}
	}
	if lines.Len() == 0 {
		return nil
	}
	return &sim.ConfigError{File: dir, Cause: "this folder holds a different study; " + advice + ":" + lines.String()}
}
