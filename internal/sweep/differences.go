package sweep

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"
)

// fact is one thing that decides a study's results.
type fact struct{ name, value string }

func digestOf(format string, args ...any) string {
	digest := xxh3.New()
	fmt.Fprintf(digest, format, args...)
	return fmt.Sprintf("%016x", digest.Sum64())
}

// facts lists them all, in a form that ignores layout, comments and the order of fixed keys. Journals
// hold their digest, so the facts of a study that uses nothing new must never change.
func (s *Study) facts() []fact {
	facts := []fact{
		{"model", s.Model}, {"the model's revision", strconv.Itoa(s.Revision)},
		{"replicates", strconv.FormatInt(s.Replicates, 10)},
	}
	add := func(name string, value any) { facts = append(facts, fact{name, fmt.Sprint(value)}) }
	order := func(holds func(*Key) bool) string {
		var names []string
		for _, k := range s.keysWhere(holds) {
			names = append(names, k.Name)
		}
		return "(" + strings.Join(names, ", ") + ")"
	}
	if s.AverageFrom >= 0 {
		add("average_from", s.AverageFrom)
	}
	if s.Driven {
		add("the driver", "a Python function")
	}
	if s.Design != "" {
		add("the design", s.Design)
		add("the number of samples", s.Samples)
		add("the design's seed", s.DesignSeed)
	}
	if s.Design == sobolDesign {
		add("the order of the ranges", order((*Key).sampled))
	}
	if s.Series != nil {
		add("the series", fmt.Sprintf("%s every %d steps", strings.Join(s.Series, ", "), s.SeriesEvery))
	}
	if t := s.Target; t != nil {
		add("the digest of the target", digestOf("%v %q %v", t.Steps, t.Metrics, t.Values))
	}
	for i := range s.Keys {
		facts = append(facts, s.Keys[i].facts()...)
	}
	add("the order of the lists", order((*Key).listed))
	slices.SortStableFunc(facts, func(a, b fact) int { return strings.Compare(a.name, b.name) })
	return facts
}

func (k *Key) facts() []fact {
	facts := []fact{{k.Name, k.String()}}
	if k.Own {
		facts[0].name = "the parameter " + k.Name
	}
	if k.Rows != nil {
		facts = append(facts, fact{"the digest of the column " + k.Name, digestOf("%q %v", k.Values, k.Rows)})
	}
	for i, file := range k.Files {
		plain := file.plain()
		digest := digestOf("%q %v", plain.Text, plain.Columns)
		if plain.Pixels != nil {
			digest = digestOf("%d %s", plain.Width, plain.Pixels)
		}
		facts = append(facts, fact{"the digest of " + k.Values[i], digest})
	}
	return facts
}

func (s *Study) digest() uint64 {
	digest := xxh3.New()
	for _, f := range s.facts() {
		fmt.Fprintf(digest, "%q %q\n", f.name, f.value)
	}
	return digest.Sum64()
}

// differences returns a line for each fact that is not as it was.
func differences(was, is *Study) string {
	sides := map[string]*[2]string{}
	var names []string
	for side, facts := range [][]fact{was.facts(), is.facts()} {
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
	return lines.String()
}
