package console

import (
	"fmt"
	"testing"

	"github.com/ferro/ferro/shell/screentest"
)

func TestCapturedOutputKeepsItsOrderAboveTheFooter(t *testing.T) {
	screen := screentest.New(t, 20, 10)
	c := New(screen.TTY)
	stdout, err := c.Capture()
	if err != nil {
		t.Fatal(err)
	}
	defer stdout.Close()
	c.Show(&Footer{Lines: []string{"bar 1", "bar 2"}})
	fmt.Fprintln(stdout, "a")
	fmt.Fprintln(c, "b")
	fmt.Fprintln(stdout, "c")
	screen.Is("a\nb\nc\nbar 1\nbar 2")
	c.Show(nil)
	fmt.Fprint(stdout, "no newline")
	c.Notify("d\n")
	screen.Is("a\nb\nc\nno newline\nd")
}

func TestEraseCountsRowsAtTheNewWidth(t *testing.T) {
	f := Footer{Lines: []string{"0123456789", "abcdefgh "}, CursorLine: 1, BeforeCursor: 8}
	for columns, want := range map[int][2]int{20: {1, 8}, 10: {1, 8}, 8: {3, 0}, 3: {6, 2}} {
		if _, row, column := f.layout(columns); [2]int{row, column} != want {
			t.Errorf("in %d columns the cursor is at row %d, column %d; want %v", columns, row, column, want)
		}
	}
}
