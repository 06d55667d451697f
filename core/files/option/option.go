// Package option parses the "key=value" options of readers and saves.
//
// Each format lists the keys that it takes in Rules, and Parse gives one Set with the values of them all. A key that
// the operation does not take is an error, so a typo is never ignored. Set.Given tells an option that the user chose
// from one that is at its default, which a reader may then detect from the file.
package option

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/ferro/ferro/core/files/datetime"
)

// Set holds every option. Those that were not given have their defaults.
type Set struct {
	Header         bool
	Sep            string
	Quote, Escape  byte // Quote is 0 when cells are never quoted
	Comment        string
	SkipRows       int
	NullPadding    bool
	TrimLeft       bool
	TrimRight      bool
	Decimal        byte // 0 when not given
	Encoding       encoding.Encoding
	KeepStrayBytes bool // The encoding was given as UTF-8, and so invalid bytes are kept.
	MultiLine      bool
	DropMalformed  bool
	NullValues     []string            // nil when not given; a save writes the last
	TimePatterns   []*datetime.Pattern // from timestampFormat, then from dateFormat
	DatePattern    *datetime.Pattern   // from dateFormat
	TimeZone       *time.Location
	TimeUnit       time.Duration // of the timestamps that Parquet saves; 0 when not given

	given []string

	SaveMode       string // error, overwrite, append or ignore
	Compression    string // empty for the format's default
	PartitionBy    []string
	ShortFloats    bool // 7.0 is written as 7; no option sets it
	OverwriteAll   bool // partitionOverwriteMode=static
	EscapeFormulas bool
}

// Rules say which options an operation takes.
type Rules struct {
	Operation    string
	Saving       bool
	Keys         []string
	Compressions []string
}

// Parse reads options. As in Spark, keys ignore case and the last one given wins, but every nullValue counts.
func Parse(rules Rules, options []string) (*Set, error) {
	set := &Set{Header: true, Sep: ",", Quote: '"', TimeZone: time.UTC, SaveMode: "error"}
	for _, text := range options {
		key, value, ok := strings.Cut(text, "=")
		if !ok {
			return nil, fmt.Errorf(`%s: option %q is not of the form "key=value"`, rules.Operation, text)
		}
		key = strings.ToLower(strings.TrimSpace(key))
		if name, ok := aliases[key]; ok {
			key = name
		}
		known := slices.IndexFunc(rules.Keys, func(k string) bool { return strings.EqualFold(k, key) })
		if known < 0 {
			return nil, fmt.Errorf("%s: unknown option %q; it takes %s", rules.Operation, text, list(rules.Keys))
		}
		set.given = append(set.given, rules.Keys[known])
		if err := set.apply(rules, rules.Keys[known], value); err != nil {
			return nil, fmt.Errorf("%s: option %q: %w", rules.Operation, text, err)
		}
	}
	if set.Escape == 0 {
		set.Escape = set.Quote
	}
	if set.Quote != 0 && strings.IndexByte(set.Sep, set.Quote) >= 0 {
		return nil, fmt.Errorf("%s: sep may not contain the quote, %c", rules.Operation, set.Quote)
	}
	return set, nil
}

// Given reports whether an option was given, as opposed to left at its default.
func (s *Set) Given(key string) bool { return slices.Contains(s.given, key) }

var aliases = map[string]string{"delimiter": "sep", "charset": "encoding", "codec": "compression"}

func (s *Set) apply(rules Rules, key, value string) (err error) {
	switch key {
	case "header":
		s.Header, err = parseBool(value)
	case "nullPadding":
		s.NullPadding, err = parseBool(value)
	case "multiLine":
		s.MultiLine, err = parseBool(value)
	case "ignoreLeadingWhiteSpace":
		s.TrimLeft, err = parseBool(value)
	case "ignoreTrailingWhiteSpace":
		s.TrimRight, err = parseBool(value)
	case "escapeFormulas":
		s.EscapeFormulas, err = parseBool(value)
	case "sep":
		s.Sep, err = parseSep(value)
	case "quote":
		s.Quote, err = parseByte(value)
	case "escape":
		s.Escape, err = parseByte(value)
	case "comment":
		s.Comment = value
		if utf8.RuneCountInString(value) > 1 {
			err = errors.New("want one character")
		}
	case "skipRows":
		s.SkipRows, err = strconv.Atoi(value)
		if err != nil || s.SkipRows < 0 {
			err = errors.New("want a number of lines")
		}
	case "decimal":
		_, err = choose(value, ".", ",")
		if err == nil {
			s.Decimal = value[0]
		}
	case "encoding":
		s.Encoding, err = Encoding(value)
		s.KeepStrayBytes = s.Encoding == nil
	case "nullValue":
		s.NullValues = append(s.NullValues, value)
	case "dateFormat", "timestampFormat":
		err = s.addPattern(key, value)
	case "timeZone":
		s.TimeZone, err = parseZone(value)
	case "timeUnit":
		value, err = choose(value, "ms", "us", "ns")
		if err == nil {
			s.TimeUnit, err = time.ParseDuration("1" + value)
		}
	case "mode":
		err = s.setMode(rules.Saving, value)
	case "compression":
		s.Compression, err = choose(strings.Replace(strings.ToLower(value), "uncompressed", "none", 1), rules.Compressions...)
	case "partitionOverwriteMode":
		value, err = choose(value, "dynamic", "static")
		s.OverwriteAll = value == "static"
	case "partitionBy":
		s.PartitionBy = strings.Split(value, ",")
	}
	return err
}

// addPattern puts timestampFormat first, since saves write times with the first pattern.
func (s *Set) addPattern(key, value string) error {
	pattern, err := datetime.NewPattern(value)
	if key == "timestampFormat" {
		s.TimePatterns = slices.Insert(s.TimePatterns, 0, pattern)
	} else {
		s.TimePatterns, s.DatePattern = append(s.TimePatterns, pattern), pattern
	}
	return err
}

// NullValue is the text that a save writes for no value.
func (s *Set) NullValue() string {
	if len(s.NullValues) == 0 {
		return ""
	}
	return s.NullValues[len(s.NullValues)-1]
}

func (s *Set) setMode(saving bool, value string) (err error) {
	if saving {
		s.SaveMode, err = choose(strings.Replace(strings.ToLower(value), "errorifexists", "error", 1),
			"error", "overwrite", "append", "ignore")
		return err
	}
	mode, err := choose(value, "FAILFAST", "DROPMALFORMED")
	s.DropMalformed = mode == "DROPMALFORMED"
	return err
}

// Encoding finds an encoding by name. It is nil for UTF-8, which needs no decoding.
func Encoding(name string) (encoding.Encoding, error) {
	if name == "" {
		return nil, nil
	}
	found, err := htmlindex.Get(name)
	if err != nil {
		return nil, fmt.Errorf("unknown encoding %q; some known ones are UTF-8, UTF-16LE, windows-1252, "+
			"ISO-8859-2 and Shift_JIS", name)
	}
	if found == unicode.UTF8 {
		return nil, nil
	}
	return found, nil
}

func choose(value string, choices ...string) (string, error) {
	for _, choice := range choices {
		if strings.EqualFold(value, choice) {
			return choice, nil
		}
	}
	return "", fmt.Errorf("want one of %q", choices)
}

func parseBool(value string) (bool, error) {
	choice, err := choose(value, "true", "false")
	return choice == "true", err
}

func parseByte(value string) (byte, error) {
	switch {
	case value == "":
		return 0, nil
	case len(value) > 1 || value == "\n" || value == "\r":
		return 0, errors.New("want one ASCII character")
	}
	return value[0], nil
}

func parseSep(value string) (string, error) {
	if value == "" || strings.ContainsAny(value, "\r\n") {
		return "", errors.New("want one or more characters that do not end a line")
	}
	return strings.ReplaceAll(value, `\t`, "\t"), nil
}

func parseZone(value string) (*time.Location, error) {
	if t, err := time.Parse("Z07:00", value); err == nil {
		_, offset := t.Zone()
		return time.FixedZone(value, offset), nil
	}
	zone, err := time.LoadLocation(value)
	if err != nil {
		return nil, errors.New("want a zone such as UTC, Local, Europe/Oslo or +01:00")
	}
	return zone, nil
}

func list(keys []string) string {
	if len(keys) == 0 {
		return "none"
	}
	return strings.Join(keys, ", ")
}
