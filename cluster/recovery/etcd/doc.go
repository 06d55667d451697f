// Package etcd elects a master, and keeps its state, in etcd.
//
// Each campaign opens a session, whose lease etcd ends if the master goes silent, and enters etcd's election with it.
// Every write is a transaction that first checks that the key by which this master won is still there. So a master
// that has been deposed without knowing it cannot change the state.
package etcd
