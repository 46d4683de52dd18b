package config

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/retick/retick/internal/files/textfile"
	"github.com/retick/retick/sim"
)

const maxConfigBytes = 1 << 20

// notSettings matches lines that are comments, YAML's marks or the fence around a pasted file.
var notSettings = regexp.MustCompile("(?m)^[ \t]*(#.*|(---|\\.\\.\\.|```\\w*)[ \t]*(#.*)?)$")

// ReadFile reads a config file, as [Parse] does.
func ReadFile(path string) ([]Setting, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, &sim.ConfigError{File: path, Cause: reason(err)}
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxConfigBytes+1))
	if err != nil {
		return nil, &sim.ConfigError{File: path, Cause: reason(err)}
	}
	return Parse(path, data)
}

// Parse reads a config file: lines of "key: value", or one flat JSON object. With an error it still
// returns the settings that it could read, so that their faults can be reported too.
func Parse(name string, data []byte) ([]Setting, error) {
	if len(data) > maxConfigBytes {
		return nil, &sim.ConfigError{File: name, Cause: "a config file may hold at most 1 MiB"}
	}
	text, err := textfile.Decode(data)
	if err = cmp.Or(refuseFormat(data), err); err != nil {
		return nil, &sim.ConfigError{File: name, Cause: err.Error()}
	}
	text = notSettings.ReplaceAllString(text, "")
	parse := parseLines
	if bare := blankComments(text); strings.HasPrefix(textfile.Trim(bare), "{") {
		parse, text = parseJSON, bare
	} else if at := jsonStart.FindStringIndex(text); at != nil {
		line := strings.Count(text[:at[0]], "\n") + 1
		return nil, &sim.ConfigError{File: name, Line: line, Cause: `a JSON object starts here, after other text; remove that text, or start each of its lines with "#"`}
	}
	settings, err := parse(name, text)
	settings, repeats := dropRepeats(settings)
	return settings, Join(err, repeats)
}

func parseLines(name, text string) ([]Setting, error) {
	var settings []Setting
	var faults []error
	lines := strings.Split(text, "\n")
	for i := 0; i < len(lines); i++ {
		line := stripComment(lines[i])
		if line == "" {
			continue
		}
		if textfile.Garbled(line) {
			faults = append(faults, &sim.ConfigError{File: name, Line: i + 1, Cause: fmt.Sprintf("%.60q %s", line, textfile.NotUTF8)})
			continue
		}
		at := strings.IndexAny(line, ":=")
		if at <= 0 {
			faults = append(faults, &sim.ConfigError{File: name, Line: i + 1, Cause: fmt.Sprintf(`%.60q is not "key: value"`, line)})
			continue
		}
		s := Setting{Key: textfile.Name(strings.Trim(textfile.Trim(line[:at]), quotes)), Source: name, Line: i + 1}
		value, more := continueList(textfile.Trim(line[at+1:]), lines[i+1:])
		i += more
		if err := s.scanValue(value); err != nil {
			faults = append(faults, err)
			continue
		}
		settings = append(settings, s)
	}
	return settings, Join(faults...)
}

// continueList adds to a value the lines that go on with its list, in brackets or as YAML's "- item".
func continueList(value string, lines []string) (whole string, used int) {
	bracketed := strings.HasPrefix(value, "[") && !strings.Contains(value, "]")
	if !bracketed && value != "" {
		return value, 0
	}
	var items []string
	for i, line := range lines {
		line = stripComment(line)
		item, dashed := strings.CutPrefix(line, "- ")
		switch {
		case line == "":
			continue
		case bracketed && !strings.ContainsAny(line, ":="):
			if items = append(items, line); strings.Contains(line, "]") {
				return value + " " + strings.Join(items, " "), i + 1
			}
			continue
		case !bracketed && dashed:
			items, used = append(items, item), i+1
			continue
		}
		break
	}
	if used == 0 {
		return value, 0
	}
	return "[" + strings.Join(items, ", ") + "]", used
}

// quotes holds the marks that may enclose a value, with those that word processors put in.
const quotes = "\"'“”‘’"

// closers returns the marks that end what r opens, or "" if r is no quote.
func closers(r rune) string {
	switch r {
	case '"', '\'':
		return string(r)
	case '“', '”':
		return "“”"
	case '‘', '’':
		return "‘’"
	}
	return ""
}

// indexUnquoted returns the index of the first mark outside quotes, or -1. A quote opens only at
// the start of a word, so an apostrophe is plain text.
func indexUnquoted(text string, mark rune) int {
	open, before := "", ' '
	for i, r := range text {
		switch {
		case open != "":
			if strings.ContainsRune(open, r) {
				open = ""
			}
		case r == mark:
			return i
		case unicode.IsSpace(before) || strings.ContainsRune(":=[,", before):
			open = closers(r)
		}
		before = r
	}
	return -1
}

func stripComment(line string) string {
	if at := indexUnquoted(line, '#'); at >= 0 {
		line = line[:at]
	}
	return textfile.Trim(line)
}

// scanValue reads a value as typed: bare, in quotes, or a list in brackets.
func (s *Setting) scanValue(text string) (err error) {
	text = textfile.Trim(text)
	if s.Line > 0 && textfile.Garbled(text) {
		return s.Errorf("%.60q %s", text, textfile.NotUTF8)
	}
	rest, isList := strings.CutPrefix(text, "[")
	if !isList {
		s.Value, err = s.unquote(text)
		return err
	}
	rest, closed := strings.CutSuffix(rest, "]")
	if !closed {
		return s.Errorf(`the list does not end with "]"`)
	}
	if hasDecimalCommas(rest) {
		return s.Errorf("%.60q is ambiguous; write decimals with a point, and no thousands separator", text)
	}
	s.Items = []string{}
	for textfile.Trim(rest) != "" {
		item := rest
		if at := indexUnquoted(rest, ','); at >= 0 {
			item, rest = rest[:at], rest[at+1:]
		} else {
			rest = ""
		}
		if item, err = s.unquote(textfile.Trim(item)); err != nil {
			return err
		}
		s.Items = append(s.Items, item)
	}
	s.Value = strings.Join(s.Items, ", ")
	return nil
}

var (
	tightComma = regexp.MustCompile(`\d,\d`)
	looseComma = regexp.MustCompile(`,\s+\S|;|\d,0\d`)
)

// hasDecimalCommas spots lists such as [0,5, 1] and [1,000], whose commas do not all separate.
func hasDecimalCommas(list string) bool {
	return !strings.ContainsAny(list, ".\"'") && tightComma.MatchString(list) && looseComma.MatchString(list)
}

func (s *Setting) unquote(text string) (string, error) {
	first, size := utf8.DecodeRuneInString(text)
	if closers(first) == "" {
		return text, nil
	}
	last, lastSize := utf8.DecodeLastRuneInString(text[size:])
	if !strings.ContainsRune(closers(first), last) {
		return "", s.Errorf("the quote in %.60q does not close at the end of the value", text)
	}
	return text[size : len(text)-lastSize], nil
}
