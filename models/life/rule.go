package life

import (
	"strings"

	"github.com/retick/retick/sim"
)

// A rule has a bit for each number of living neighbours with which a cell is born, or survives.
type rule struct{ Birth, Survival uint16 }

var conway = rule{Birth: 1 << 3, Survival: 1<<2 | 1<<3}

// next returns 1 if a cell will live, and otherwise 0.
func (r rule) next(alive, neighbors uint8) uint8 {
	counts := r.Birth
	if alive == 1 {
		counts = r.Survival
	}
	return uint8(counts>>(neighbors&15)) & 1
}

func (r rule) String() string {
	digits := func(counts uint16) (text string) {
		for n := range 9 {
			if counts>>n&1 == 1 {
				text += string(rune('0' + n))
			}
		}
		return text
	}
	return "B" + digits(r.Birth) + "/S" + digits(r.Survival)
}

const ruleHelp = "write the counts for birth and survival, from 0 to 8, as B3/S23 or 23/3"

func checkRule(p params) error {
	if _, ok := parseRule(p.Rule); !ok && p.Rule != "" {
		return sim.BadKey("rule", "%.40q is not supported; %s", p.Rule, ruleHelp)
	}
	return nil
}

// parseRule reads B3/S23, B3S23 or S23/B3 in either case, or 23/3, which has survival first.
func parseRule(text string) (r rule, ok bool) {
	if strings.EqualFold(text, "Life") {
		return conway, true
	}
	first, second, found := strings.Cut(text, "/")
	if i := strings.LastIndexAny(text, "BbSs"); !found && i > 0 {
		first, second, found = text[:i], text[i:], true
	}
	firstLetter, firstCounts := parseCounts(first)
	secondLetter, secondCounts := parseCounts(second)
	switch letters := [2]rune{firstLetter, secondLetter}; {
	case !found:
		return r, false
	case letters == [2]rune{'b', 's'}:
		return rule{Birth: firstCounts, Survival: secondCounts}, true
	default:
		return rule{Birth: secondCounts, Survival: firstCounts}, letters == [2]rune{'s', 'b'} || letters == [2]rune{}
	}
}

// parseCounts reads half a rule. Its letter is 'b', 's', 0 if it has none, or '?' if it is malformed.
func parseCounts(text string) (letter rune, counts uint16) {
	for i, c := range strings.TrimSpace(text) {
		switch {
		case c >= '0' && c <= '8':
			counts |= 1 << (c - '0')
		case i == 0 && (c == 'B' || c == 'b'):
			letter = 'b'
		case i == 0 && (c == 'S' || c == 's'):
			letter = 's'
		default:
			return '?', 0
		}
	}
	return letter, counts
}
