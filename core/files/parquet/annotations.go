package parquet

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/ferro/ferro/core/files/parquet/meta"
)

// readAnnotations applies what writers say in the footer's keys and values, where Parquet's types cannot say it.
func (f *File) readAnnotations() {
	keys := f.footer.KeyValues
	f.markDurations(arrowUnits(keys["ARROW:schema"]))
	f.markDurations(sparkUnits(keys[sparkSchemaKey]))
	var scales shownScales
	_ = json.Unmarshal([]byte(keys[shownScalesKey]), &scales) // without them, decimals print at the column's scale
	for _, leaf := range f.columns {
		switch leaf.Kind {
		case Date, Time:
			leaf.calendar = calendarOf(keys, leaf)
		case Decimal:
			scale, known := scales[strings.Join(leaf.column.Path, ".")]
			leaf.shownScale = scale
			if !known {
				leaf.shownScale = leaf.column.Logical.Scale
			}
		}
	}
}

// units has an entry for each column within each top-level field. It is 0 unless the column is a duration.
type units map[string][]time.Duration

func (f *File) markDurations(fields units) {
	for _, part := range f.Shape.Parts {
		leaves, units := part.leaves(), fields[part.Name]
		if len(leaves) != len(units) {
			continue
		}
		for i, leaf := range leaves {
			if units[i] != 0 && leaf.Kind == Int {
				leaf.Kind, leaf.unit = Duration, units[i]
			}
		}
	}
}

const sparkSchemaKey = "org.apache.spark.sql.parquet.row.metadata"

// sparkUnits finds the day-time intervals in a schema of Spark's, which it stores as microseconds.
func sparkUnits(schema string) units {
	var root struct {
		Fields []struct {
			Name string
			Type any
		}
	}
	if !strings.Contains(schema, `"interval `) || json.Unmarshal([]byte(schema), &root) != nil {
		return nil
	}
	fields := units{}
	for _, field := range root.Fields {
		fields[field.Name] = appendSparkUnits(nil, field.Type)
	}
	return fields
}

func appendSparkUnits(dst []time.Duration, sparkType any) []time.Duration {
	switch t := sparkType.(type) {
	case string:
		start, isInterval := strings.CutPrefix(t, "interval ")
		if isInterval && !strings.HasPrefix(start, "year") && start != "month" {
			return append(dst, time.Microsecond)
		}
		return append(dst, 0)
	case map[string]any:
		fields, _ := t["fields"].([]any)
		for _, field := range fields {
			if field, ok := field.(map[string]any); ok {
				dst = appendSparkUnits(dst, field["type"])
			}
		}
		for _, key := range []string{"elementType", "keyType", "valueType", "sqlType"} {
			dst = appendSparkUnits(dst, t[key])
		}
	}
	return dst
}

// calendarOf returns nil unless the writer counted days as Java's old classes do. Spark did so before 3.0, and for
// INT96 before 3.1, and does so still when it is asked to. So does Hive by default.
func calendarOf(keys map[string]string, leaf *Shape) *oldCalendar {
	legacyKey, firstProleptic := "org.apache.spark.legacyDateTime", 300
	if leaf.column.Physical == meta.Int96 {
		legacyKey, firstProleptic = "org.apache.spark.legacyINT96", 301
	}
	_, asked := keys[legacyKey]
	_, bySpark := keys[sparkSchemaKey]
	_, rewritten := keys["ARROW:schema"] // pyarrow copies the keys of a file that it has read
	version, hasVersion := keys["org.apache.spark.version"]
	switch {
	case leaf.Kind == Time && leaf.Local(): // these came after the change
		return nil
	case asked, hasVersion && versionNumber(version) < firstProleptic, bySpark && !hasVersion && !rewritten:
		return newOldCalendar(keys["org.apache.spark.timeZone"])
	case keys["writer.date.proleptic"] == "false":
		return newOldCalendar("UTC")
	}
	return nil
}

// versionNumber turns 3.1.2 into 301.
func versionNumber(version string) int {
	majorText, rest, _ := strings.Cut(version, ".")
	minorText, _, _ := strings.Cut(rest, ".")
	major, _ := strconv.Atoi(majorText)
	minor, _ := strconv.Atoi(minorText)
	return 100*major + minor
}
