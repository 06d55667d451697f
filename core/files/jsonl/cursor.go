package jsonl

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
)

// maxNesting bounds the stack that a record can use.
const maxNesting = 10_000

// Cursor reads JSON values from text, and checks their syntax as it goes. Beyond RFC 8259 it accepts NaN, Infinity and
// -Infinity, which Python writes. The strings that it returns are parts of the text, unless they have escapes.
type Cursor struct {
	text  string
	at    int
	depth int
}

// NewCursor starts at the beginning of text.
func NewCursor(text string) *Cursor { return &Cursor{text: text} }

// syntaxError is text that is not JSON.
type syntaxError string

func (e syntaxError) Error() string { return "not JSON: " + string(e) }

const errCutShort = syntaxError("the record is cut short")

func isSyntax(err error) bool {
	_, ok := errors.AsType[syntaxError](err)
	return ok
}

// unexpected describes the text at the cursor.
func (c *Cursor) unexpected(wanted string) error {
	rest := c.text[c.at:]
	found, _ := utf8.DecodeRuneInString(rest)
	switch before := strings.TrimRight(c.text[:c.at], whitespace); {
	case rest == "":
		return errCutShort
	case (found == '}' || found == ']') && strings.HasSuffix(before, ","):
		return syntaxError(fmt.Sprintf("a comma may not come before %q", found))
	case strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "/*") || found == '#':
		return syntaxError("comments are not allowed")
	case strings.HasPrefix(rest, "```"):
		return syntaxError("this is a Markdown code fence")
	case found == '\'':
		return syntaxError("strings must be in double quotes")
	}
	return syntaxError(fmt.Sprintf("found %q in place of %s", found, wanted))
}

const whitespace = " \t\r\n"

// Peek passes white space, and returns the first byte of what follows: 0 at the end.
func (c *Cursor) Peek() byte {
	for ; c.at < len(c.text); c.at++ {
		if b := c.text[c.at]; b > ' ' || b != ' ' && b != '\n' && b != '\t' && b != '\r' {
			return b
		}
	}
	return 0
}

// atEnd reports whether only white space is left.
func (c *Cursor) atEnd() bool { return c.Peek() == 0 && c.at == len(c.text) }

// Scalar reads the next value, which is neither an object nor an array, and returns its text: that of a string is
// without quotes or escapes.
func (c *Cursor) Scalar() (string, error) {
	if c.Peek() != '"' {
		return c.literal()
	}
	start := c.at
	escaped, err := c.passString()
	switch {
	case err != nil:
		return "", err
	case !escaped:
		return c.text[start+1 : c.at-1], nil
	}
	// Half a surrogate pair gives U+FFFD.
	// The only error left is half a surrogate pair, which becomes U+FFFD.
	plain, _ := jsontext.AppendUnquote(make([]byte, 0, c.at-start), c.text[start:c.at])
	return unsafe.String(unsafe.SliceData(plain), len(plain)), nil
}

// passString moves from a string's opening quote to just past its closing one.
func (c *Cursor) passString() (escaped bool, err error) {
	for c.at++; ; escaped = true {
		c.at += indexSpecial(c.text[c.at:])
		switch {
		case c.at == len(c.text):
			return false, errCutShort
		case c.text[c.at] == '"':
			c.at++
			return escaped, nil
		case c.text[c.at] != '\\':
			return false, syntaxError(fmt.Sprintf("a string holds %q, which must be escaped", c.text[c.at]))
		}
		if err := c.passEscape(); err != nil {
			return false, err
		}
	}
}

// indexSpecial returns the place of the first quote, backslash or control character, or the length of text.
// It looks at eight bytes at a time.
func indexSpecial(text string) int {
	const ones, high = 0x0101010101010101, 0x8080808080808080
	i := 0
	for ; i+8 <= len(text); i += 8 {
		word := binary.LittleEndian.Uint64(unsafe.Slice(unsafe.StringData(text[i:]), 8))
		// Each subtraction borrows from the top bit of a byte that matches. Later bytes may be marked wrongly.
		quotes, backslashes, controls := (word^'"'*ones)-ones, (word^'\\'*ones)-ones, word-' '*ones
		if found := (quotes | backslashes | controls) &^ word & high; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(text) && text[i] != '"' && text[i] != '\\' && text[i] >= ' ' {
		i++
	}
	return i
}

func (c *Cursor) passEscape() error {
	const longest = len(`\u0000`)
	escape := c.text[c.at:min(c.at+longest, len(c.text))]
	switch {
	case len(escape) < 2 || escape[1] == 'u' && len(escape) < longest:
		return errCutShort
	case strings.IndexByte(`"\/bfnrt`, escape[1]) >= 0:
		c.at += 2
	case escape[1] == 'u' && strings.Trim(escape[2:], "0123456789abcdefABCDEF") == "":
		c.at += longest
	default:
		return syntaxError(fmt.Sprintf("a string holds the unknown escape %q", escape[:2]))
	}
	return nil
}

var words = [...]string{"null", "true", "false", "NaN", "Infinity", "-Infinity"}

// literal reads a number or a word, from its first byte.
func (c *Cursor) literal() (string, error) {
	rest := c.text[c.at:]
	n, ok := numberLength(rest)
	if ok {
		c.at += n
		return rest[:n], nil
	}
	for _, word := range words {
		if strings.HasPrefix(rest, word) {
			c.at += len(word)
			return word, nil
		}
		if strings.HasPrefix(word, rest) {
			return "", errCutShort
		}
	}
	c.at += n
	if n > 0 {
		return "", c.unexpected("a digit")
	}
	return "", c.unexpected("a value")
}

// numberLength returns the length of the number that starts text or, if there is none, where a digit is missing.
func numberLength(text string) (n int, ok bool) {
	if text != "" && text[0] == '-' {
		n++
	}
	if n < len(text) && text[n] == '0' {
		n++
	} else {
		n, ok = passDigits(text, n)
		if !ok {
			return n, false
		}
	}
	if n < len(text) && text[n] == '.' {
		n, ok = passDigits(text, n+1)
		if !ok {
			return n, false
		}
	}
	if n == len(text) || text[n]|0x20 != 'e' {
		return n, true
	}
	n++
	if n < len(text) && (text[n] == '+' || text[n] == '-') {
		n++
	}
	return passDigits(text, n)
}

func passDigits(text string, from int) (end int, found bool) {
	for end = from; end < len(text) && text[end]-'0' <= 9; {
		end++
	}
	return end, end > from
}

// enter passes the opening bracket at the cursor, and reports whether anything comes before the closing one.
func (c *Cursor) enter(closing byte) (more bool, err error) {
	c.at++
	if c.Peek() == closing {
		c.at++
		return false, nil
	}
	c.depth++
	if c.depth > maxNesting {
		return false, syntaxError(fmt.Sprintf("values are nested more than %d deep", maxNesting))
	}
	return true, nil
}

// next passes the comma or the closing bracket that follows a member or an element.
func (c *Cursor) next(closing byte) (more bool, err error) {
	switch c.Peek() {
	case ',':
		c.at++
		return true, nil
	case closing:
		c.at++
		c.depth--
		return false, nil
	}
	return false, c.unexpected(fmt.Sprintf("a comma or %q", closing))
}

// key reads a member's name and the colon after it.
func (c *Cursor) key() (string, error) {
	if c.Peek() != '"' {
		return "", c.unexpected("a key in quotes")
	}
	name, err := c.Scalar()
	if err != nil {
		return "", err
	}
	if c.Peek() != ':' {
		return "", c.unexpected("a colon")
	}
	c.at++
	return name, nil
}

// Members reads the object at the cursor. Visit must read each member's value.
func (c *Cursor) Members(visit func(key string) error) error {
	more, err := c.enter('}')
	for ; more; more, err = c.next('}') {
		key, err := c.key()
		if err == nil {
			err = visit(key)
		}
		if err != nil {
			return err
		}
	}
	return err
}

// Elements reads the array at the cursor. Visit must read each element.
func (c *Cursor) Elements(visit func() error) error {
	more, err := c.enter(']')
	for ; more; more, err = c.next(']') {
		if err := visit(); err != nil {
			return err
		}
	}
	return err
}

// skip passes the next value.
func (c *Cursor) skip() (err error) {
	switch c.Peek() {
	case '"':
		_, err = c.passString()
	case '{':
		err = c.Members(func(string) error { return c.skip() })
	case '[':
		err = c.Elements(c.skip)
	default:
		_, err = c.literal()
	}
	return err
}

// raw passes the next value, and returns it as it is written.
func (c *Cursor) raw() (string, error) {
	c.Peek()
	start := c.at
	err := c.skip()
	return c.text[start:c.at], err
}
