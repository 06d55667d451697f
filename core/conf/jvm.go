package conf

import "strings"

// isForJVM reports whether a key of Spark's configures the JVM or its libraries.
func isForJVM(key string) bool {
	for _, part := range []string{
		"extraJavaOptions", "defaultJavaOptions", "extraClassPath", "extraLibraryPath", "userClassPathFirst",
		"spark.jars", "spark.serializer", "spark.closure.serializer", "spark.kryo", "spark.memory.offHeap",
	} {
		if strings.Contains(key, part) {
			return true
		}
	}
	return false
}
