package conf

import (
	"fmt"
	"strings"
)

//go:generate go run ./gendoc ../../docs/settings.md

const manualHead = `<!-- Generated from the table in core/conf by go generate ./core/conf. DO NOT EDIT. -->

# Settings

A setting that Spark has keeps Spark's key, units and default. ferro's own start with 'ferro.'.

## Where values come from

The first of these that has a key wins:

1. A flag of its own, such as '--master' or '--driver-memory'.
2. '--conf KEY=VALUE'.
3. The file given with '--properties-file', or else 'spark-defaults.conf' in '$FERRO_CONF_DIR' ` +
	`(by default '~/.config/ferro').
   Both are Java properties files, with a key and a value on each line.
4. The environment variables 'MASTER', 'SPARK_DRIVER_MEMORY', 'SPARK_EXECUTOR_MEMORY' and 'SPARK_EXECUTOR_CORES'.
5. The default below.

A bad value or an unknown 'ferro.' key is an error. An unknown 'spark.' key is kept and has no effect, ` +
	`with a warning if it
is nearly a known one. Any other key is dropped with a warning.

## Units

A size or a time is a whole number and a unit, in either case and with no space between.

| | units |
|---|---|
| size | 'b', 'k', 'm', 'g', 't', 'p', or 'kb', 'mb' and so on; powers of 1024 |
| time | 'us', 'ms', 's', 'm' or 'min', 'h', 'd' |

## Keys

| key | default | meaning | accepts |
|---|---|---|---|
`

// Manual returns the text of docs/settings.md.
func Manual() string {
	var page strings.Builder
	page.WriteString(strings.ReplaceAll(manualHead, "'", "`")) // a raw string cannot hold backquotes
	for _, row := range Rows() {
		fallback := "unset"
		if row.Default != "" {
			fallback = "`" + row.Default + "`"
		}
		fmt.Fprintf(&page, "| `%s` | %s | %s | %s |\n", row.Key, fallback, row.Doc, row.Form)
	}
	return page.String()
}
