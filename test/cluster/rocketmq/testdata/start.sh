# Starts a server from the variables that rocketmq-operator gives its pods, as its images do.
set -euf
main=namesrv.NamesrvStartup
: >/tmp/server.conf
if [[ -n ${BROKER_NAME:-} ]]; then
	main=broker.BrokerStartup
	cat "$ROCKETMQ_HOME/conf/broker-common.conf" - >/tmp/server.conf <<-END
		brokerClusterName=$BROKER_CLUSTER_NAME
		brokerName=$BROKER_NAME
		brokerId=$BROKER_ID
		brokerIP1=$POD_IP
		brokerIP2=$POD_IP
	END
	((BROKER_ID == 0)) || echo brokerRole=SLAVE >>/tmp/server.conf
fi
# shellcheck disable=SC2086 # a list of options
exec java $JAVA_OPT_EXT -cp "$ROCKETMQ_HOME/lib/*" "org.apache.rocketmq.$main" -c /tmp/server.conf
