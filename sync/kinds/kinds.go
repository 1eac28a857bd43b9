// Package kinds is the one list of what Boathook serves. Routing, the generated
// manifests and the tests of the promises all follow from it.
package kinds

import (
	"slices"

	"boathook/sync/collectd"
	"boathook/sync/engine"
	"boathook/sync/memcached"
	"boathook/sync/nats"
	"boathook/sync/rocketmq"
	"boathook/sync/shardingsphere"
)

// All returns every served kind.
func All() []*engine.Kind {
	return slices.Concat(
		memcached.Kinds(),
		nats.Kinds(),
		rocketmq.Kinds(),
		shardingsphere.Kinds(),
		collectd.Kinds(),
	)
}
