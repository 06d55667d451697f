package conf

import "time"

// The values of RecoveryMode.
const (
	RecoverNothing        = "NONE"
	RecoverFromFilesystem = "FILESYSTEM"
	RecoverFromEtcd       = "ETCD"
)

func recoveryModes() syntax[string] {
	modes := oneOf(RecoverNothing, RecoverFromFilesystem, RecoverFromEtcd)
	modes.form += ", which takes the place of Spark's ZOOKEEPER"
	return modes
}

// What a new master knows of the one before it.
var (
	RecoveryMode = define("spark.deploy.recoveryMode", RecoverNothing, recoveryModes(),
		"Where a master keeps its applications and workers, so that the next one carries on with their executors.")
	RecoveryDirectory = define("spark.deploy.recoveryDirectory", "", text("a path"),
		"The folder in which a master keeps its state under `FILESYSTEM`.")
	RecoveryTimeout = define("spark.deploy.recoveryTimeout", "", positive(duration(time.Second)),
		"How long a new leader waits for the workers and drivers of the one before it. If unset, `spark.worker.timeout`.")
	LeaderTimeout = define("ferro.deploy.leaderTimeout", "60s", duration(time.Second),
		"How long a starting driver that finds only standby masters waits for one to lead.")
)

// The masters' etcd.
var (
	EtcdEndpoints = define("ferro.deploy.etcd.endpoints", "",
		list("addresses such as `10.0.0.1:2379` or `https://etcd1:2379`"),
		"The members of the etcd cluster through which masters elect a leader under `ETCD`.")
	EtcdPrefix = define("ferro.deploy.etcd.prefix", "/ferro", text("a key"),
		"What the masters' keys in etcd start with. Clusters that share an etcd need different ones.")
	EtcdSessionTTL = define("ferro.deploy.etcd.sessionTtl", "10s", positive(duration(time.Second)),
		"How long after a leader was last heard by etcd another takes over. It is rounded up to whole seconds, "+
			"and to etcd's minimum, usually 2s.")
	EtcdUser = define("ferro.deploy.etcd.user", "", text("a name"),
		"The user as whom masters log in to etcd.")
	EtcdPasswordFile = define("ferro.deploy.etcd.passwordFile", "", text("a path"),
		"A file that holds that user's password.")
	EtcdTrustStore = define("ferro.deploy.etcd.trustStore", "", text("a path"),
		"The PEM certificates by which etcd is trusted. Setting it turns TLS on. If unset, "+
			"`https://` endpoints are checked against the system's.")
	EtcdCertChain = define("ferro.deploy.etcd.certChain", "", text("a path"),
		"The PEM certificate chain that masters show to etcd.")
	EtcdPrivateKey = define("ferro.deploy.etcd.privateKey", "", text("a path"),
		"The PEM private key of that certificate.")
)
