package rdd

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/files"
	"github.com/ferro/ferro/core/files/s3"
)

// FileSettings picks out the settings that concern files.
func FileSettings(c *conf.Conf) files.Settings {
	var scratch string
	if folders := conf.LocalDir.Get(c); len(folders) > 0 {
		scratch = folders[0]
	}
	return files.Settings{
		ScratchDir:        scratch,
		Encoding:          conf.FilesEncoding.Get(c),
		MaxPartitionBytes: conf.FilesMaxPartitionBytes.Get(c),
		MaxRecordSize:     int(conf.FilesMaxRecordSize.Get(c)),
		S3:                s3Settings(c),
	}
}

func s3Settings(c *conf.Conf) files.S3Settings {
	settings := bucketSettings(conf.ForBucket(c, ""))
	settings.Buckets = map[string]files.S3Settings{}
	for _, bucket := range conf.Buckets(c) {
		settings.Buckets[bucket] = bucketSettings(conf.ForBucket(c, bucket))
	}
	return settings
}

func bucketSettings(c *conf.Conf, unsupported []string) files.S3Settings {
	return files.S3Settings{
		Endpoint: conf.S3Endpoint.Get(c), Region: conf.S3Region.Get(c),
		PlainHTTP: !conf.S3UseTLS.Get(c), PathStyle: conf.S3PathStyle.Get(c),
		AccessKey: conf.S3AccessKey.Get(c), SecretKey: conf.S3SecretKey.Get(c), SessionToken: conf.S3SessionToken.Get(c),
		Anonymous: strings.Contains(conf.S3CredentialsProvider.Get(c), "Anonymous") &&
			!strings.Contains(conf.S3CredentialsProvider.Get(c), ","),
		Role: s3.Role{
			ARN: conf.S3RoleARN.Get(c), SessionName: conf.S3RoleSession.Get(c),
			ExternalID: conf.S3RoleExternalID.Get(c), Endpoint: conf.S3RoleEndpoint.Get(c),
		},
		Encryption: conf.S3Encryption.Get(c), EncryptionKey: conf.S3EncryptionKey.Get(c),
		Timeout: conf.S3Timeout.Get(c), RetryInterval: conf.S3RetryInterval.Get(c),
		Unsupported: unsupported,
	}
}

// findGivenFiles checks the paths of --files, and returns them as absolute paths by base name.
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
