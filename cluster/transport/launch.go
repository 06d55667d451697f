package transport

// Launch is what an executor reads from its standard input, as one line of JSON, so that the secret is in no
// command line or environment. The executor exits when its standard input closes.
type Launch struct {
	AppID      string
	ID         int32
	Host       string // to listen on
	Advertised string // by which others reach it
	Cores      int
	Memory     int64
	Scratch    []string          // folders of its own, which go when it does
	Settings   map[string]string // the machine's, which override the driver's
	Security   Security
}

// Listening starts the line that an executor prints once a driver can attach. Its address follows.
const Listening = "ferro executor listening on "
