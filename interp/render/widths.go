package render

import (
	"strings"

	"github.com/ferro/ferro/internal/termtext"
)

func (c *column) measure(widest int) {
	c.width = termtext.Width(c.name)
	for _, cell := range c.cells {
		c.width = min(max(c.width, termtext.Width(cell)), widest)
	}
}

// least is the narrowest that the column may get. A number is never cut.
func (c *column) least() int {
	if c.isNumeric {
		return c.width
	}
	return min(c.width, minCellWidth)
}

func widthsOf(columns []*column) (widths []int) {
	for _, c := range columns {
		widths = append(widths, c.width)
	}
	return widths
}

// shortenNames cuts each nested field's name to its shortest unique suffix, so Value.Value.Rider may become Rider.
func shortenNames(columns []*column, widest int) {
	uses := map[string]int{}
	for _, c := range columns {
		for _, ending := range endingsOf(c.name) {
			uses[ending]++
		}
		if outer, _, isNested := strings.Cut(c.name, "."); isNested {
			uses[outer]++ // beside Value.Key, a plain Value would read as the whole pair
		}
	}
	for _, c := range columns {
		for _, ending := range endingsOf(c.name) {
			if uses[ending] == 1 {
				c.name = ending
			}
		}
		c.measure(widest)
	}
}

// endingsOf gives a.b.c, b.c and c.
func endingsOf(name string) (endings []string) {
	for more := true; more; _, name, more = strings.Cut(name, ".") {
		endings = append(endings, name)
	}
	return endings
}

// narrow keeps as many leading columns as can fit in width, and shrinks the widest text columns until they do.
func narrow(columns []*column, width int) (shown, leftOut []*column) {
	if width == 0 {
		return columns, nil
	}
	var least []int
	for _, c := range columns {
		least = append(least, c.least())
	}
	count := 1
	for count < len(columns) && termtext.TableWidth(least[:count+1]) <= width {
		count++
	}
	shown, leftOut = columns[:count], columns[count:]
	widths := widthsOf(shown)
	termtext.Narrow(widths, least, width)
	for i, c := range shown {
		c.width = widths[i]
	}
	return shown, leftOut
}

func namesOf(columns []*column) string {
	var names []string
	for _, c := range columns {
		names = append(names, c.name)
	}
	return strings.Join(names, ", ")
}
