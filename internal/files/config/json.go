package config

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/retick/retick/internal/files/textfile"
	"github.com/retick/retick/sim"
)

var (
	jsonStart = regexp.MustCompile(`(?m)^[ \t]*\{`)
	// Strings are matched too, so that a mark inside one starts no comment. What never closes
	// matches as well, or else each opening mark would cost a search to the end.
	stringOrComment = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"?|(?:#|//).*|(?s:/\*.*?(?:\*/|\z))`)
)

// blankComments removes the comments that people write in JSON, and keeps the lines' numbers.
func blankComments(text string) string {
	return stringOrComment.ReplaceAllStringFunc(text, func(match string) string {
		if match[0] == '"' {
			return match
		}
		return strings.Repeat("\n", strings.Count(match, "\n"))
	})
}

// parseJSON reads one flat object, token by token, to know each key's line and to see it twice.
func parseJSON(name, text string) ([]Setting, error) {
	var settings []Setting
	var faults []error
	in := json.NewDecoder(strings.NewReader(text))
	in.UseNumber()
	lines, counted := 1, 0
	line := func() int {
		offset := int(in.InputOffset())
		lines, counted = lines+strings.Count(text[counted:offset], "\n"), offset
		return lines
	}
	_, err := in.Token()
	for err == nil && in.More() {
		var key json.Token
		if key, err = in.Token(); err != nil {
			break
		}
		typed, _ := key.(string)
		s := Setting{Key: textfile.Name(typed), Source: name, Line: line()}
		var value any
		if err = in.Decode(&value); err != nil {
			break
		}
		fault := s.setValue(value)
		if textfile.Garbled(s.Key + s.Value) {
			fault = s.Errorf("the line %s", textfile.NotUTF8)
		}
		if fault != nil {
			faults = append(faults, fault)
			continue
		}
		settings = append(settings, s)
	}
	if err == nil {
		_, err = in.Token()
	}
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New(`it does not end with "}"`)
	case err == nil && textfile.Trim(text[in.InputOffset():]) != "":
		err = errors.New("there is more after the object")
	}
	if err != nil {
		faults = append(faults, &sim.ConfigError{File: name, Line: line(), Cause: "this is not valid JSON: " + err.Error()})
	}
	return settings, Join(faults...)
}
