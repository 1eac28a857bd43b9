apiVersion: v2
name: boathook
description: One Metacontroller webhook for Memcached, NATS, RocketMQ, ShardingSphere-Proxy and collectd
type: application
version: 0.1.0
appVersion: dev
kubeVersion: ">=1.31.0-0"
