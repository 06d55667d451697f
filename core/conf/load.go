package conf

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/magiconair/properties"
)

// Sources are the places that settings come from, each overriding those above it.
// The environment and spark-defaults.conf come between the first two.
type Sources struct {
	Defaults       map[string]string // the command's own, such as a progress bar in the shell
	PropertiesFile string            // --properties-file; as in Spark it replaces spark-defaults.conf
	Conf           []string          // each --conf, as KEY=VALUE
	Flags          map[string]string // flags such as --master, by key; empty values are ignored
}

// Dir returns the folder of spark-defaults.conf and fairscheduler.xml, or "" if there is no home folder.
func Dir() string {
	if dir := os.Getenv("FERRO_CONF_DIR"); dir != "" {
		return dir
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, ".config", "ferro")
}

// Load merges the sources in Spark's order of precedence and checks the values that win.
// The warnings, which are for the user, are about keys that will have no effect.
func Load(sources Sources) (c *Conf, warnings []string, err error) {
	values, err := sources.merge()
	if err != nil {
		return nil, nil, err
	}
	c = New()
	for _, key := range sortedKeys(values) {
		if !strings.HasPrefix(key, "spark.") && !strings.HasPrefix(key, "ferro.") {
			warnings = append(warnings, fmt.Sprintf("ignoring %s: settings start with spark. or ferro.", key))
			continue
		}
		if err := cmp.Or(c.Set(key, values[key].text), checkS3Value(key, values[key].text)); err != nil {
			return nil, nil, values[key].blame(err)
		}
		if _, known := table[key]; known {
			continue
		}
		if _, name, isS3 := splitS3Key(key); isS3 {
			if isS3Tuning(name) {
				warnings = append(warnings, fmt.Sprintf("ignoring %s: it is for Hadoop's S3 client, and ferro has its own", key))
			}
			continue // any other key that is unknown is refused when S3 is used
		}
		if isForJVM(key) {
			warnings = append(warnings, fmt.Sprintf("ignoring %s: it is for the JVM, and ferro has none", key))
			continue
		}
		// Spark has hundreds of keys that mean nothing here, so only a likely typo gets a warning.
		if nearest, edits := nearestKey(key); edits <= 2 {
			warnings = append(warnings, fmt.Sprintf("unknown setting %s; the nearest is %s", key, nearest))
		}
	}
	return c, warnings, discoverAllocationFile(c)
}

// sourced is a value and, unless the user has just typed it, where it came from.
type sourced struct{ text, origin string }

func (v sourced) blame(err error) error {
	if v.origin == "" {
		return err
	}
	return fmt.Errorf("%s: %w", v.origin, err)
}

func (s Sources) merge() (map[string]sourced, error) {
	values := map[string]sourced{}
	for key, text := range s.Defaults {
		values[key] = sourced{text: text}
	}
	for name, key := range map[string]string{
		"MASTER": MasterURL.Key, "SPARK_DRIVER_MEMORY": DriverMemory.Key,
		"SPARK_EXECUTOR_MEMORY": ExecutorMemory.Key, "SPARK_EXECUTOR_CORES": ExecutorCores.Key,
	} {
		if text := os.Getenv(name); text != "" {
			values[key] = sourced{text, "$" + name}
		}
	}
	if err := s.mergeFile(values); err != nil {
		return nil, err
	}
	for _, pair := range s.Conf {
		key, text, ok := strings.Cut(pair, "=")
		key = strings.TrimSpace(key)
		if !ok || key == "" {
			return nil, fmt.Errorf("--conf takes KEY=VALUE, not %q", pair)
		}
		values[key] = sourced{text: text}
	}
	for key, text := range s.Flags {
		if text != "" {
			values[key] = sourced{text: text}
		}
	}
	return values, nil
}

func (s Sources) mergeFile(values map[string]sourced) error {
	path := s.PropertiesFile
	if path == "" {
		path = inDir("spark-defaults.conf")
		if path == "" {
			return nil
		}
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("cannot read settings: %w", err)
	}
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	file, err := loader.LoadBytes([]byte(strings.TrimPrefix(string(data), "\ufeff")))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for key, text := range file.Map() {
		values[key] = sourced{text, path}
	}
	return nil
}

// discoverAllocationFile sets the pools' file to fairscheduler.xml, if that is needed and exists. Only Load does this,
// so a Conf that is made in code never depends on the user's files.
func discoverAllocationFile(c *Conf) error {
	if SchedulerMode.Get(c) != "FAIR" || AllocationFile.IsSet(c) {
		return nil
	}
	if path := inDir("fairscheduler.xml"); path != "" {
		return c.Set(AllocationFile.Key, path)
	}
	return nil
}

// inDir returns the path of a file in Dir, or "" if it is not there.
func inDir(name string) string {
	dir := Dir()
	path := filepath.Join(dir, name)
	if _, err := os.Stat(path); dir == "" || errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	return path
}
