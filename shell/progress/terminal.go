package progress

import (
	"github.com/ferro/ferro/core/status"
	"github.com/ferro/ferro/shell/console"
	"github.com/ferro/ferro/shell/display"
)

// Terminal is the View that draws bars in a console's footer.
type Terminal struct {
	Console *console.Console
	Palette display.Palette

	unmute func() // It is set while bars are shown.
}

// ShowBars implements View.
func (t *Terminal) ShowBars(bars []Bar) {
	if len(bars) == 0 {
		t.Console.Show(nil)
		t.unmute()
		t.unmute = nil
		return
	}
	if t.unmute == nil {
		t.unmute = t.Console.MuteEcho()
	}
	columns, _ := t.Console.Size()
	var lines []string
	for _, bar := range bars {
		lines = append(lines, bar.Text(columns-1, t.Palette))
	}
	t.Console.Show(&console.Footer{Lines: append(lines, " "), CursorLine: len(lines)})
}

// ShowSummary implements View.
func (t *Terminal) ShowSummary(_ status.Job, summary string) {
	t.Console.Notify(t.Palette.Paint(display.Faint, summary) + "\n")
}
