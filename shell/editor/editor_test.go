package editor

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"testing"
	"unicode"

	"github.com/ferro/ferro/interp/front/syntax"
	"github.com/ferro/ferro/shell/console"
	"github.com/ferro/ferro/shell/screentest"
)

const up, down, right, left, home, del = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D", "\x1b[H", "\x1b[3~"

var testOptions = Options{
	Prompt: "> ", MorePrompt: "| ", Palette: true,
	Unfinished: syntax.Unfinished,
	History:    func() []string { return []string{"alpha := 1", "func f() {\n  g()\n}", "beta", "alpha + 2"} },
	Complete: func(before string) (start int, candidates []Candidate) {
		start = strings.LastIndex(before, ".") + 1
		for _, name := range []string{"Count", "Map", "MapValues"} {
			if strings.HasPrefix(name, before[start:]) {
				candidates = append(candidates, Candidate{name, "about " + name})
			}
		}
		return start, candidates
	},
}

// typeKeys presses keys until the input ends or they do.
func typeKeys(line *lineEditor, keys string, each func(*input)) (*input, error) {
	in := &input{Options: testOptions, line: line}
	for reader := bufio.NewReader(strings.NewReader(keys)); !in.isAccepted; each(in) {
		k, err := readKey(reader)
		if err != nil {
			break
		}
		if err := in.press(k); err != nil {
			return in, err
		}
	}
	return in, nil
}

func TestKeys(t *testing.T) {
	line := newLineEditor()
	for name, c := range map[string]struct{ keys, want string }{
		"insert in the middle":           {"ac" + left + "b\r", "abc"},
		"home and delete":                {"xab" + home + del + "\r", "ab"},
		"kill and yank":                  {"one two\x17\x01\x19 \r", "two one "},
		"erasing the first word":         {"one two\x1bb" + left + "\x17\r", " two"},
		"indentation":                    {"for {\rif x {\ry()\r}\r}\r", "for {\n  if x {\n    y()\n  }\n}"},
		"one level for a line":           {"r.Map(x => {\rreturn x\r})\r", "r.Map(x => {\n  return x\n})"},
		"after a dot":                    {"r.\rCount()\r", "r.\n  Count()"},
		"own indentation wins":           {"f(\r\t1,\r    2)\r", "f(\n\t1,\n    2)"},
		"no indentation in a raw string": {"f(`a\rb`)\r", "f(`a\nb`)"},
		"edit an earlier line":           {"f(\r1)" + up + "\x01g\r", "gf(\n  1)"},
		"join lines":                     {"a\x1b\rb" + left + "\x7f\r", "ab"},
		"right crosses lines":            {"a\x1b\rb" + up + right + "c\r", "a\ncb"},
		"paste":                          {"\x1b[200~a\r\n\r\n\t.b\x07\r\x1b[201~\r", "a\n\n\t.b\n"},
		"history":                        {up + up + "\r", "beta"},
		"history recalls a cell whole":   {up + up + up + "\r", "func f() {\n  g()\n}"},
		"history passes a cell":          {up + up + up + up + "\r", "alpha := 1"},
		"history by prefix":              {"al" + up + up + "\r", "alpha := 1"},
		"history gives the draft back":   {"al" + up + down + "\r", "al"},
		"search":                         {"\x12g()\r", "func f() {\n  g()\n}"},
		"search further":                 {"\x12alpha\x12\r", "alpha := 1"},
		"search given up":                {"x\x12beta\x07\r", "x"},
		"complete":                       {"r.C\t()\r", "r.Count()"},
		"complete what is shared":        {"r.M\t\r", "r.Map"},
		"cycle":                          {"r.\t\t\t\t\x1b[Z\r()\r", "r.Map()"},
	} {
		in, err := typeKeys(line, c.keys, func(*input) {})
		if err != nil || !in.isAccepted || in.String() != c.want {
			t.Errorf("%s: got %q, accepted %v, error %v; want %q", name, in.String(), in.isAccepted, err, c.want)
		}
	}
	for keys, want := range map[string]error{"f(\r\x03": ErrInterrupted, "\x04": io.EOF, "a\x04": nil} {
		if _, err := typeKeys(line, keys, func(*input) {}); !errors.Is(err, want) {
			t.Errorf("%q ended with %v, want %v", keys, err, want)
		}
	}
}

func FuzzKeys(f *testing.F) {
	f.Add("f(世\r" + up + "\x14\x17\x19\x1bd\t\t\x12a\x7f\x1b[200~\x1b[31m`\x1b[201~")
	line := newLineEditor()
	f.Fuzz(func(t *testing.T, keys string) {
		_, _ = typeKeys(line, keys, func(in *input) {
			if in.cursor < 0 || in.cursor > len(in.text) {
				t.Fatalf("the cursor is at %d of %q", in.cursor, in.String())
			}
			in.footer(7, 5)
			if strings.ContainsFunc(in.String(), func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
				t.Fatalf("a control character got into %q", in.String())
			}
		})
	})
}

// startRead begins a Read on a fresh terminal.
func startRead(t *testing.T, columns, rows int) (*screentest.Screen, *console.Console, <-chan string) {
	screen := screentest.New(t, columns, rows)
	out := console.New(screen.TTY)
	e := New(screen.TTY, out, testOptions)
	read := make(chan string, 1)
	go func() {
		text, _ := e.Read()
		read <- text
	}()
	screen.Is(">")
	return screen, out, read
}

func TestCursorFollowsWideCharactersAcrossRows(t *testing.T) {
	screen, _, read := startRead(t, 12, 6)
	screen.Type(`"世界世界ab`)
	screen.Is("> \"世界世界a\nb")
	screen.CursorAt(1, 1)
	screen.Type(left + left + left)
	screen.CursorAt(9, 0)
	screen.Type("\x05\x7f")
	screen.Is("> \"世界世界a")
	screen.CursorAt(0, 1)
	screen.Type("\"\r")
	if got := <-read; got != `"世界世界a"` {
		t.Errorf("read %q", got)
	}
}

func TestNoticeLeavesTheInputWhole(t *testing.T) {
	screen, out, _ := startRead(t, 40, 8)
	screen.Type("f(\rr.M\t")
	screen.Is("> f(\n|   r.Map\nMap        about Map\nMapValues  about MapValues")
	out.Notify("done\n")
	screen.Type("(")
	screen.Is("done\n> f(\n|   r.Map(")
	screen.CursorAt(10, 2)
}

func TestPasteTallerThanTheScreenIsDrawnOnce(t *testing.T) {
	screen, _, read := startRead(t, 40, 5)
	pasted := strings.Repeat("x++\n", 2500) + "last"
	screen.Paste(pasted)
	screen.Is("| x++\n| x++\n| x++\n| x++\n| last")
	if drawn := len(screen.Raw()); drawn > 500 {
		t.Errorf("showing five rows took %d bytes", drawn)
	}
	screen.Type("\r")
	if got := <-read; got != pasted {
		t.Errorf("read %d bytes of %d", len(got), len(pasted))
	}
}
