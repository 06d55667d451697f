package conf

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func mentions(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}

func TestValuesAreReadInTheirKeysUnits(t *testing.T) {
	c, err := FromMap(map[string]string{
		"spark.executor.memory": "512", "spark.driver.memory": " 4GB ", "spark.driver.maxResultSize": "512",
		"spark.locality.wait": "250", "ferro.scheduler.resourceTimeout": "250", "spark.excludeOnFailure.timeout": "2min",
		"spark.scheduler.mode": "fair", "spark.speculation": "TRUE", "spark.files": "a.txt, b.txt,",
	})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, []int64{ExecutorMemory.Get(c), DriverMemory.Get(c), MaxResultSize.Get(c)}, []int64{512 * MiB, 4 * GiB, 512})
	equal(t, []time.Duration{LocalityWait.Get(c), ResourceTimeout.Get(c), ExcludeTimeout.Get(c)},
		[]time.Duration{250 * time.Millisecond, 250 * time.Second, 2 * time.Minute})
	equal(t, []any{SchedulerMode.Get(c), Speculation.Get(c), Files.Get(c)},
		[]any{"FAIR", true, []string{"a.txt", "b.txt"}})
	equal(t, []any{TaskMaxFailures.Get(c), TaskMaxFailures.IsSet(c), CoresMax.GetOr(c, 7)}, []any{4, false, 7})
}

func TestBadValuesNameTheKeyAndTheForm(t *testing.T) {
	for _, bad := range []string{"1.5g", "1 g", "1gib", "-1", "g", "", "0", "99999999p"} {
		mentions(t, New().Set("spark.driver.memory", bad),
			`spark.driver.memory cannot be "`+bad+`": it takes a size such as 512m`)
	}
	mentions(t, New().Set("spark.locality.wait", "3sec"), "it takes a time such as")
	mentions(t, New().Set("spark.scheduler.mode", "LIFO"), "it takes FIFO or FAIR")
	mentions(t, New().Set("spark.task.maxFailures", "0"), "it takes a whole number from 1")
	mentions(t, New().Set("spark.speculation.quantile", "NaN"), "it takes a number from 0 to 1")
	mentions(t, New().Set("ferro.teir", "native"), "unknown setting ferro.teir; the nearest is ferro.tier")
}

func TestMasterURLs(t *testing.T) {
	for url, want := range map[string]Master{
		"local":                    {Cores: 1, MaxFailures: 1},
		"local[8]":                 {Cores: 8, MaxFailures: 1},
		"local[* , 3]":             {Cores: runtime.GOMAXPROCS(0), MaxFailures: 3},
		"local-cluster[2, 1,1024]": {Kind: LocalCluster, Workers: 2, Cores: 1, Memory: GiB},
		"spark://a:7077,[::1]:1":   {Kind: Standalone, Addresses: []string{"a:7077", "[::1]:1"}},
		"k8s://api:443":            {Kind: Kubernetes, Addresses: []string{"https://api:443"}},
	} {
		got, err := ParseMaster(url)
		want.URL = url
		equal(t, err, nil)
		equal(t, got, want)
	}
	for _, bad := range []string{
		"", "LOCAL", "local[0]", "local[-1]", "local[ 2]", "local[2", "local[2,0]", "local[2,3,4]", "local-cluster[2,1]",
		"spark://host", "spark://a:1,", "spark://a:70000", "spark://a:1,spark://b:1", "k8s://ftp://api", "yarn",
	} {
		_, err := ParseMaster(bad)
		mentions(t, err, "is not a master URL: use local")
	}
}

// confDir makes a configuration folder with the given files, and clears the environment of settings.
func confDir(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	t.Setenv("FERRO_CONF_DIR", dir)
	for _, name := range []string{"MASTER", "SPARK_DRIVER_MEMORY", "SPARK_EXECUTOR_MEMORY", "SPARK_EXECUTOR_CORES"} {
		t.Setenv(name, "")
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func load(t *testing.T, sources Sources) (*Conf, []string) {
	t.Helper()
	c, warnings, err := Load(sources)
	if err != nil {
		t.Fatal(err)
	}
	return c, warnings
}

func TestEachSourceOverridesThoseBelowIt(t *testing.T) {
	var sources Sources
	expect := func(want string) {
		t.Helper()
		c, _ := load(t, sources)
		equal(t, MasterURL.Get(c).URL, want)
	}
	confDir(t, nil)
	expect("local[*]")
	sources.Defaults = map[string]string{"spark.master": "local[1]"}
	expect("local[1]")
	t.Setenv("MASTER", "local[2]")
	expect("local[2]")
	dir := confDir(t, map[string]string{
		"spark-defaults.conf": "spark.master local[3]", "empty": "", "mine": "spark.master=local[4]",
	})
	t.Setenv("MASTER", "local[2]")
	expect("local[3]")
	sources.PropertiesFile = filepath.Join(dir, "empty")
	expect("local[2]")
	sources.PropertiesFile = filepath.Join(dir, "mine")
	expect("local[4]")
	sources.Conf, sources.Flags = []string{"spark.master=overridden", "spark.master=local[5]"},
		map[string]string{"spark.master": ""}
	expect("local[5]")
	sources.Flags["spark.master"] = "local[6]"
	expect("local[6]")
}

func TestDefaultsFile(t *testing.T) {
	dir := confDir(t, map[string]string{"fairscheduler.xml": "", "spark-defaults.conf": `# a comment
spark.app.name   my ${app} #1  
spark.scheduler.mode: FAIR
spark.sql.shuffle.partitions=7
spark.task.maxFailure=2
spark.authenticate.secret=abc
colour=red
`})
	c, warnings := load(t, Sources{})
	equal(t, c.Redacted(), map[string]string{
		"spark.app.name": "my ${app} #1", "spark.scheduler.mode": "FAIR", "spark.sql.shuffle.partitions": "7",
		"spark.task.maxFailure":           "2",
		"spark.authenticate.secret":       "*********(redacted)",
		"spark.scheduler.allocation.file": filepath.Join(dir, "fairscheduler.xml"),
	})
	equal(t, warnings, []string{
		"ignoring colour: settings start with spark. or ferro.",
		"unknown setting spark.task.maxFailure; the nearest is spark.task.maxFailures",
	})
}

func TestLoadErrorsSayWhereTheValueCameFrom(t *testing.T) {
	dir := confDir(t, map[string]string{"spark-defaults.conf": "ferro.tier fast"})
	for want, sources := range map[string]Sources{
		`spark-defaults.conf: ferro.tier cannot be "fast": it takes auto, native or interpreted`: {},

		`--conf takes KEY=VALUE, not "ferro.tier"`: {Conf: []string{"ferro.tier"}},
		"absent: no such file":                     {PropertiesFile: filepath.Join(dir, "absent")},
	} {
		_, _, err := Load(sources)
		mentions(t, err, want)
	}
}

func TestManualIsCurrent(t *testing.T) {
	page, err := os.ReadFile("../../docs/settings.md")
	if err != nil || string(page) != Manual() {
		t.Errorf("docs/settings.md is out of date (%v): run go generate ./core/conf", err)
	}
}
