package jupyter

import (
	"html/template"
	"strconv"
	"strings"
	"sync"

	"github.com/ferro/ferro/shell/progress"
)

// pages sets no colour of its own, so that it suits light and dark themes. The two "ignore" classes
// keep MathJax from reading the text between two dollar signs as a formula.
const pages = `
{{define "table" -}}
<div class="tex2jax_ignore mathjax_ignore">
{{- with .Caption}}{{template "note" .}}{{end -}}
<table>
{{- if .HasHeader}}<thead><tr>
{{- range .Columns}}<th style="text-align:{{template "side" .}}">{{.Name}}</th>{{end -}}
</tr></thead>{{end -}}
<tbody>
{{- range .Rows}}<tr>
{{- range $i, $cell := . -}}
<td style="text-align:{{template "side" index $.Columns $i}};white-space:pre-wrap">{{$cell}}</td>
{{- end}}</tr>{{end -}}
</tbody></table>
{{- with .Footer}}{{template "note" .}}{{end -}}
</div>
{{- end}}

{{define "side"}}{{if .IsNumeric}}right{{else}}left{{end}}{{end}}

{{define "note"}}<div style="font-family:monospace;opacity:0.75">{{.}}</div>{{end}}

{{define "progress" -}}
<div class="tex2jax_ignore mathjax_ignore" style="font-family:monospace;white-space:pre-wrap">
{{- range .Summaries}}<div style="opacity:0.75">{{.Text}}{{template "link" $.JobURL .JobID}}</div>{{end -}}
{{- range .Bars -}}
<div>{{.Label}} <progress value="{{.Stage.Done}}" max="{{.Total}}" style="width:16em"></progress>
{{- ""}} {{.Stage.Done}}/{{.Total}}  {{.Pace}}{{template "link" $.JobURL .JobID}}</div>
{{- end -}}
</div>
{{- end}}

{{define "link"}}{{with .}}  <a href="{{.}}" target="_blank" rel="noopener">web UI</a>{{end}}{{end}}
`

var templates = sync.OnceValue(func() *template.Template { return template.Must(template.New("").Parse(pages)) })

func toHTML(name string, data any) string {
	var out strings.Builder
	if err := templates().ExecuteTemplate(&out, name, data); err != nil {
		panic(err) // The templates are fixed, and a strings.Builder cannot fail.
	}
	return out.String()
}

type progressPage struct {
	WebURL    string
	Summaries []jobSummary
	Bars      []progress.Bar
}

// JobURL returns the address of a job's page, or "" if the web UI is off.
func (p progressPage) JobURL(id int) string {
	if p.WebURL == "" {
		return ""
	}
	return p.WebURL + "/jobs/job/?id=" + strconv.Itoa(id)
}
