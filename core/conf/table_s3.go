package conf

import (
	"slices"
	"strings"
	"time"
)

const s3Prefix = "spark.hadoop.fs.s3a."

// S3. Each key can also be given for one bucket, as spark.hadoop.fs.s3a.bucket.NAME.KEY.
var (
	S3Endpoint = define(s3Prefix+"endpoint", "", text("a host or URL"),
		"Where `s3://` and `s3a://` paths lead. If unset, from the AWS environment.")
	S3Region = define(s3Prefix+"endpoint.region", "", text("any text"),
		"The S3 region. If unset, from the AWS environment.")
	S3UseTLS = define(s3Prefix+"connection.ssl.enabled", "true", boolean(),
		"Whether an endpoint that names no scheme is reached by HTTPS.")
	S3PathStyle = define(s3Prefix+"path.style.access", "false", boolean(),
		"Puts the bucket in the path of requests to AWS too. For other servers it is there already.")
	S3AccessKey = define(s3Prefix+"access.key", "", text("any text"),
		"The S3 access key. If unset, from the AWS environment.")
	S3SecretKey = define(s3Prefix+"secret.key", "", text("any text"),
		"The secret of that key.")
	S3SessionToken = define(s3Prefix+"session.token", "", text("any text"),
		"The token that goes with a temporary key.")
	S3CredentialsProvider = define(s3Prefix+"aws.credentials.provider", "", text("names of Hadoop's classes"),
		"`AnonymousAWSCredentialsProvider` alone leaves requests unsigned. With any other value, ferro looks for "+
			"credentials in its usual order.")
	S3RoleARN = define(s3Prefix+"assumed.role.arn", "", text("the ARN of a role"),
		"A role to assume with the credentials that are found.")
	S3RoleSession = define(s3Prefix+"assumed.role.session.name", "ferro", text("any text"),
		"The name of that role's session.")
	S3RoleExternalID = define(s3Prefix+"assumed.role.external.id", "", text("any text"),
		"The external id that the role asks for.")
	S3RoleEndpoint = define(s3Prefix+"assumed.role.sts.endpoint", "", text("a host or URL"),
		"Where roles are assumed. If unset, `AWS_ENDPOINT_URL_STS`, `AWS_ENDPOINT_URL`, then AWS.")
	S3Encryption = define(s3Prefix+"encryption.algorithm", "", text("AES256, SSE-KMS or SSE-C"),
		"How the server is to encrypt what ferro writes. If unset, as the bucket says.")
	S3EncryptionKey = define(s3Prefix+"encryption.key", "", text("any text"),
		"The id of the key for SSE-KMS, or the key for SSE-C in base64.")
	S3Timeout = define(s3Prefix+"connection.timeout", "30s", positive(duration(time.Millisecond)),
		"How long a connection to S3 may pass no byte before the request is sent again.")
	S3RetryInterval = define(s3Prefix+"retry.throttle.interval", "100ms", positive(duration(time.Millisecond)),
		"The first pause before a request to S3 is sent again. Pauses double, up to 300 times this.")
)

// s3Aliases are the names that Hadoop had before 3.3.2.
var s3Aliases = map[string]string{
	"server-side-encryption-algorithm": "encryption.algorithm",
	"server-side-encryption.key":       "encryption.key",
}

// s3Tuning has the prefixes of the keys that tune Hadoop's client. They are safe to ignore, since they change neither
// the identity that ferro uses nor what it stores.
var s3Tuning = []string{
	"assumed.role.credentials.provider", "assumed.role.session.duration", "assumed.role.sts.endpoint.region",
	"attempts.", "block.size", "buffer.", "bulk.delete.", "change.detection.", "committer.", "connection.",
	"create.performance", "directory.marker.", "downgrade.", "executor.", "experimental.", "fast.upload", "impl",
	"input.", "list.version", "max.total.tasks", "multiobjectdelete.", "multipart.", "paging.", "performance.",
	"prefetch.", "probe", "readahead.", "retry.", "socket.", "ssl.channel.mode", "threads.", "user.agent.", "vectored.",
}

func isS3Tuning(name string) bool {
	_, known := table[s3Prefix+name]
	return !known && slices.ContainsFunc(s3Tuning, func(start string) bool { return strings.HasPrefix(name, start) })
}

// splitS3Key takes a key of fs.s3a apart. The bucket is empty in a key for all buckets. Its name may hold dots, so it
// ends where the rest is a key that is known, or else at its first dot.
func splitS3Key(key string) (bucket, name string, ok bool) {
	name, ok = strings.CutPrefix(key, s3Prefix)
	if rest, isBucket := strings.CutPrefix(name, "bucket."); ok && isBucket {
		bucket, name, isBucket = strings.Cut(rest, ".")
		if !isBucket { // such as bucket.probe
			return "", rest, true
		}
		for i := range rest {
			if _, known := table[s3Prefix+rest[i+1:]]; rest[i] == '.' && (known || s3Aliases[rest[i+1:]] != "") {
				bucket, name = rest[:i], rest[i+1:]
				break
			}
		}
	}
	if current, isOld := s3Aliases[name]; isOld {
		name = current
	}
	return bucket, name, ok
}

// checkS3Value checks the value of a bucket's own key by the rule of the key for all buckets.
func checkS3Value(key, value string) error {
	_, name, ok := splitS3Key(key)
	if row, known := table[s3Prefix+name]; ok && known {
		row.Key = key
		return row.check(strings.TrimSpace(value))
	}
	return nil
}

// Buckets returns the names of the buckets that have settings of their own.
func Buckets(c *Conf) (buckets []string) {
	for key := range c.All() {
		if bucket, _, _ := splitS3Key(key); bucket != "" && !slices.Contains(buckets, bucket) {
			buckets = append(buckets, bucket)
		}
	}
	return buckets
}

// ForBucket returns the S3 settings of a bucket under their general keys; for "" those of any other bucket.
// It also returns the keys that apply to the bucket and that ferro can neither honour nor safely ignore.
func ForBucket(c *Conf, bucket string) (_ *Conf, unsupported []string) {
	values, own := c.All(), New()
	for _, wanted := range slices.Compact([]string{"", bucket}) {
		for _, key := range sortedKeys(values) {
			of, name, ok := splitS3Key(key)
			if !ok || of != wanted || isS3Tuning(name) {
				continue
			}
			if _, known := table[s3Prefix+name]; !known || own.Set(s3Prefix+name, values[key]) != nil {
				unsupported = append(unsupported, key)
			}
		}
	}
	return own, unsupported
}
