package rdd

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/files"
)

// FileSettings picks out the settings that concern files.
func FileSettings(c *conf.Conf) files.Settings {
	return files.Settings{
		Encoding:      conf.FilesEncoding.Get(c),
		MaxRecordSize: int(conf.FilesMaxRecordSize.Get(c)),
		S3: files.S3Settings{
			Endpoint: conf.S3Endpoint.Get(c), Region: conf.S3Region.Get(c),
			AccessKey: conf.S3AccessKey.Get(c), SecretKey: conf.S3SecretKey.Get(c), SessionToken: conf.S3SessionToken.Get(c),
		},
	}
}

func findGivenFiles(paths []string) (map[string]string, error) {
	given := map[string]string{}
	for _, path := range paths {
		path, err := filepath.Abs(path)
		if err == nil {
			_, err = os.Stat(path)
		}
		if err != nil {
			return nil, fmt.Errorf("--files: %w", err)
		}
		name := filepath.Base(path)
		if other := given[name]; other != "" && other != path {
			return nil, fmt.Errorf("--files: %s and %s have the same name, so FilePath could not tell them apart", other, path)
		}
		given[name] = path
	}
	return given, nil
}

// FilePath is the absolute path of the file of that base name that was given with --files.
func (sc *Context) FilePath(name string) (string, error) {
	if path := sc.given[name]; path != "" {
		return path, nil
	}
	return "", fmt.Errorf("no file named %q was given with --files", name)
}
