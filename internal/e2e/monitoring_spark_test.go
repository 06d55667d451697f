//go:build linux

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

// The fields that docs/monitoring.md lists as left out and as added, and those whose values must be Spark's.
const (
	leftOutFields = `Merge|Push|BlocksFetched|ReqsDuration|ReadToDisk|Heap|^(peak(Memory|Executor)|memory)Metrics$|` +
		`InStages$|ForStage$|^(java|scala)`
	addedFields = `^ferro`
	equalFields = `^num|[Rr]ecords|Tasks$|^(status|jobId|jobGroup|description|stageIds?|attemptId|` +
		`taskId|index|partitionId|attempt|executorId|` +
		`completed|isActive|totalCores|rddBlocks|storageLevel|quantiles|spark)$`
)

func TestRESTRepliesAgreeWithSparks(t *testing.T) {
	r := newWatchedRack(t)
	recorded, err := os.ReadFile(r.monitoringData("spark-replies.json"))
	r.check(err)
	var replies map[string]any
	r.check(json.Unmarshal(recorded, &replies))
	// Spark also counts the 250 rows that the failed task read. ferro leaves them out, so that a retry adds nothing.
	failedStage := replies["A/stages"].([]any)[0].(map[string]any)
	failedStage["inputRecords"] = 750.0
	pages := r.ferro("run", "--master", "local[1]", r.monitoringData("sums.ferro")).pagesURL("ready at ")
	// Spark's range is two RDDs, and ferro's is one.
	routes := strings.NewReplacer("A", "applications/"+r.applicationID(pages), "rdd/1", "rdd/0")
	c := comparison{t, regexp.MustCompile(leftOutFields), regexp.MustCompile(addedFields), regexp.MustCompile(equalFields)}
	for route, want := range replies {
		c.compare(route, "", r.fetchJSON(pages+"/api/v1/"+routes.Replace(route)), want)
	}
}

type comparison struct {
	*testing.T
	leftOut, added, equal *regexp.Regexp
}

func (c comparison) compare(path, field string, got, want any) {
	if fmt.Sprintf("%T", got) != fmt.Sprintf("%T", want) {
		c.Errorf("%s is %#v, and Spark's %#v", path, got, want)
		return
	}
	switch want := want.(type) {
	case map[string]any:
		c.compareObjects(path, got.(map[string]any), want)
	case []any:
		got := got.([]any)
		isFree := field == "rddIds" || field == "resourceProfiles" || strings.HasSuffix(field, "Properties")
		if len(got) != len(want) && !isFree {
			c.Errorf("%s has %d elements, and Spark's %d", path, len(got), len(want))
		}
		for i := range min(len(got), len(want)) {
			c.compare(fmt.Sprintf("%s[%d]", path, i), field, got[i], want[i])
		}
	default:
		if got != want && c.equal.MatchString(field) {
			c.Errorf("%s is %v, and Spark's %v", path, got, want)
		}
	}
}

func (c comparison) compareObjects(path string, got, want map[string]any) {
	for field := range want {
		if _, ok := got[field]; ok {
			c.compare(path+"."+field, field, got[field], want[field])
		} else if !c.leftOut.MatchString(field) {
			c.Errorf("%s lacks %s", path, field)
		}
	}
	for field := range got {
		if _, ok := want[field]; !ok && !c.added.MatchString(field) {
			c.Errorf("%s has %s, which Spark's lacks", path, field)
		}
	}
}
