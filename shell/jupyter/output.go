package jupyter

import (
	"crypto/rand"
	"encoding/json"
	"io"
	"strings"
	"sync"

	"github.com/ferro/ferro/core/status"
	"github.com/ferro/ferro/interp/render"
	"github.com/ferro/ferro/shell/plot"
	"github.com/ferro/ferro/shell/progress"
)

const (
	// maxSummaries is how many ended jobs a cell lists. A loop may run thousands.
	maxSummaries = 5
	// barColumns is the width of a progress bar's plain-text form.
	barColumns = 100
)

// cellOutput implements shell.Output by publishing messages that name one execute request as their parent.
// It stays in use after the cell has ended, for as long as the cell's background jobs and goroutines print.
type cellOutput struct {
	streams  *outputStreams
	parent   json.RawMessage
	count    int // The execution count.
	isSilent bool
	webURL   string
	result   string // The text of the cell's result, for the history.
	printed  int    // The bytes of text so far. It is guarded by the lock of streams.

	mu         sync.Mutex
	progressID string // It names the display that shows the cell's jobs, once there is one.
	summaries  []jobSummary
}

type jobSummary struct {
	JobID int
	Text  string
}

func (c *cellOutput) publish(kind string, content object) {
	if !c.isSilent {
		c.streams.publish(c.parent, kind, content)
	}
}

func (c *cellOutput) display(data object) {
	c.publish("display_data", object{"data": data, "metadata": object{}})
}

type streamWriter struct {
	cell   *cellOutput
	stream string
}

func (w streamWriter) Write(text []byte) (int, error) {
	w.cell.streams.write(w.cell, w.stream, text)
	return len(text), nil
}

func (c *cellOutput) Stdout() io.Writer { return streamWriter{c, stdout} }

func (c *cellOutput) Stderr() io.Writer { return streamWriter{c, stderr} }

func (c *cellOutput) Table(table render.Grid) { c.display(tableData(table)) }

func tableData(table render.Grid) object {
	return object{"text/plain": strings.TrimSuffix(table.Text, "\n"), "text/html": toHTML("table", table)}
}

func (c *cellOutput) Result(text string, table *render.Grid) {
	data := object{"text/plain": text}
	if table != nil {
		data = tableData(*table)
	}
	c.result = text
	c.publish("execute_result", object{"execution_count": c.count, "data": data, "metadata": object{}})
}

// Chart sends a PNG as well as the SVG, because JupyterLab shows no SVG in a notebook that it does not trust yet.
func (c *cellOutput) Chart(chart plot.Chart, text string) error {
	svg, err := chart.Picture(plot.SVG)
	if err != nil {
		return err
	}
	png, err := chart.Picture(plot.PNG)
	if err == nil {
		c.display(object{"text/plain": text, "image/svg+xml": string(svg), "image/png": png})
	}
	return err
}

func (c *cellOutput) ShowBars(bars []progress.Bar) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.showProgress(bars)
}

func (c *cellOutput) ShowSummary(job status.Job, summary string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.summaries = append(c.summaries, jobSummary{job.ID, summary})
	c.summaries = c.summaries[max(len(c.summaries)-maxSummaries, 0):]
	c.showProgress(nil)
}

// showProgress makes the cell's one display of its jobs, or updates it in place.
func (c *cellOutput) showProgress(bars []progress.Bar) {
	kind := "update_display_data"
	if c.progressID == "" {
		kind, c.progressID = "display_data", rand.Text()
	}
	var lines []string
	for _, summary := range c.summaries {
		lines = append(lines, summary.Text)
	}
	for _, bar := range bars {
		lines = append(lines, bar.Text(barColumns, false))
	}
	page := progressPage{WebURL: c.webURL, Summaries: c.summaries, Bars: bars}
	c.publish(kind, object{
		"data":     object{"text/plain": strings.Join(lines, "\n"), "text/html": toHTML("progress", page)},
		"metadata": object{}, "transient": object{"display_id": c.progressID},
	})
}
