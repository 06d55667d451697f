package conf

import (
	"fmt"
	"net"
	"net/url"
	"runtime"
	"strconv"
	"strings"
)

// MasterKind says who runs an application's tasks.
type MasterKind int

// The kinds of master URL.
const (
	Local        MasterKind = iota // local, local[N], local[*], local[N,F]
	LocalCluster                   // local-cluster[N,cores,memMiB]
	Standalone                     // spark://h1:p1,h2:p2
	Kubernetes                     // k8s://https://host:port
)

// Master is a parsed master URL.
type Master struct {
	URL         string // as it was written
	Kind        MasterKind
	Cores       int      // Local: in all; LocalCluster: of each worker
	MaxFailures int      // Local: the attempts that a task gets
	Workers     int      // LocalCluster
	Memory      int64    // LocalCluster: bytes for each worker
	Addresses   []string // Standalone: each master's host:port; Kubernetes: the API server's URL
}

func (m Master) String() string { return m.URL }

const masterForm = "local, local[N], local[*], local[N,F], local-cluster[N,cores,memMiB], " +
	"spark://host:port[,host:port] or k8s://https://host:port, with every number at least 1"

// ParseMaster reads a master URL.
func ParseMaster(s string) (Master, error) {
	m, ok := parseMaster(s)
	if !ok {
		return Master{}, fmt.Errorf("%q is not a master URL: use %s", s, masterForm)
	}
	return m, nil
}

func parseMaster(s string) (Master, bool) {
	m := Master{URL: s}
	if s == "local" {
		m.Cores, m.MaxFailures = 1, 1
		return m, true
	}
	for prefix, parse := range map[string]func(*Master, string) bool{
		"local[": parseLocal, "local-cluster[": parseLocalCluster, "spark://": parseStandalone, "k8s://": parseKubernetes,
	} {
		if rest, ok := strings.CutPrefix(s, prefix); ok {
			ok = parse(&m, rest)
			return m, ok
		}
	}
	return m, false
}

func parseLocal(m *Master, rest string) bool {
	inside, closed := strings.CutSuffix(rest, "]")
	cores, failures, retried := strings.Cut(inside, ",")
	m.MaxFailures = 1
	if retried {
		cores, m.MaxFailures = strings.TrimRight(cores, " "), count(strings.TrimLeft(failures, " "))
	}
	m.Cores = count(cores)
	if cores == "*" {
		m.Cores = runtime.GOMAXPROCS(0) // unlike NumCPU, it heeds a container's limit
	}
	return closed && m.Cores > 0 && m.MaxFailures > 0
}

func parseLocalCluster(m *Master, rest string) bool {
	inside, closed := strings.CutSuffix(rest, "]")
	fields := strings.Split(inside, ",")
	if !closed || len(fields) != 3 {
		return false
	}
	field := func(i int) int { return count(strings.TrimSpace(fields[i])) }
	m.Kind, m.Workers, m.Cores, m.Memory = LocalCluster, field(0), field(1), int64(field(2))*MiB
	return m.Workers > 0 && m.Cores > 0 && m.Memory > 0
}

func parseStandalone(m *Master, rest string) bool {
	m.Kind, m.Addresses = Standalone, strings.Split(rest, ",")
	for _, address := range m.Addresses {
		host, port, err := net.SplitHostPort(address)
		if err != nil || host == "" || strings.ContainsAny(host, "/@ ") || count(port) == 0 || count(port) > 65535 {
			return false
		}
	}
	return true
}

func parseKubernetes(m *Master, rest string) bool {
	if !strings.Contains(rest, "://") {
		rest = "https://" + rest
	}
	m.Kind, m.Addresses = Kubernetes, []string{rest}
	server, err := url.Parse(rest)
	return err == nil && server.Host != "" && (server.Scheme == "https" || server.Scheme == "http")
}

// count reads digits, and gives 0 for anything else.
func count(s string) int {
	n, err := strconv.ParseUint(s, 10, 31)
	if err != nil {
		return 0
	}
	return int(n)
}
