package shell

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/ferro/ferro/internal/termtext"
	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/shell/display"
)

const introduction = `Type Go. Lambdas are short, Tab completes, and Ctrl-R searches the history:
  words := sc.TextFile("README.md").FlatMap(strings.Fields)
  words.Map(w => KV(w, 1)).ReduceByKey((a, b) => a + b).Show()`

var commandExamples = map[string][]string{
	"infer":    {":infer trips.csv", ":infer sales.csv sep=; skipRows=2", ":infer logs sample=all"},
	"describe": {":describe trips.csv", ":describe trips.Filter(t => t.Km > 10)"},
	"plot": {
		":plot trips.Map(t => t.City)", ":plot trips.Map(t => t.Km)", ":plot trips.Map(t => KV(t.Day, t.Km)) > km.svg",
		":plot scatter trips.Map(t => KV(t.Riders, t.Km))",
	},
	"profile": {":profile lines.Map(parse).Count()"},
	"doc":     {":doc ReduceByKey", ":doc strings", ":doc time.Time"},
	"require": {":require github.com/google/uuid", ":require github.com/tidwall/gjson@v1.18.0"},
	"bg":      {":bg trips.Count()", ":bg longest := trips.Map(t => t.Km).Max()"},
	"cancel":  {":cancel bg1", ":cancel 7", ":cancel all"},
	"pool":    {":pool etl weight=2 minShare=1", ":pool default"},
	"connect": {":connect spark://127.0.0.1:7077", ":connect local[4]"},
	"conf":    {":conf memory", ":conf spark.scheduler.mode"},
}

func (sh *Shell) help(ctx context.Context, name string) error {
	if name != "" {
		c, err := findCommand(strings.TrimPrefix(name, ":"))
		if err != nil && api.Lookup(name) != nil {
			return sh.doc(ctx, name)
		}
		if err == nil {
			sh.out.say("%s\n  %s", c.synopsis(), c.summary)
			if examples := commandExamples[c.name]; examples != nil {
				sh.out.say("  for example:\n    %s", strings.Join(examples, "\n    "))
			}
		}
		return err
	}
	sh.out.say("%s", introduction)
	for _, group := range commandGroups() {
		table := display.NewTable()
		for _, c := range group.commands {
			table.Add(c.synopsis(), c.summary)
		}
		sh.out.say("\n%s\n%s", sh.out.Paint(display.Strong, group.title), table.Render(0, false))
	}
	sh.out.say("\nAny prefix that only one command has will do, such as :q.")
	return nil
}

func (sh *Shell) typeOf(_ context.Context, expr string) error {
	name, err := sh.session.TypeOf(expr)
	if err == nil {
		sh.out.say("%s", sh.out.Paint(display.Type, name))
	}
	return err
}

func (sh *Shell) listNames(context.Context, string) error {
	table := display.NewTable()
	for _, value := range sh.session.Names() {
		if value.Name != "sc" && value.Name != "args" {
			table.Add(value.Name, value.Type)
		}
	}
	sh.out.table(table, "nothing has been declared")
	return nil
}

func (sh *Shell) listImports(context.Context, string) error {
	imports := sh.session.Imports()
	for _, name := range slices.Sorted(maps.Keys(imports)) {
		sh.out.say("import %s %q", name, imports[name])
	}
	for _, directive := range sh.session.Directives() {
		sh.out.say("%s", directive)
	}
	automatic := strings.Join(slices.Sorted(maps.Values(api.AutoImports())), " ")
	sh.out.say("%s", termtext.Fill("in scope with no import: "+automatic, sh.out.width()))
	return nil
}
