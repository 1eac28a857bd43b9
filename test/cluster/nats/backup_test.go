//go:build cluster

package nats_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/nats-io/nats.go"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"boathook/test/cluster/clients"
	"boathook/test/cluster/harness"
)

// backedUp is the spec of a cluster whose schedule never comes, so that each backup is one that the test asks for.
func backedUp(store *objectStore, size int) string {
	settings := fmt.Sprintf(`jetStream: {restore: {}, backup: {schedule: "0 0 30 2 *", keep: 2, s3: {endpoint: %q, bucket: backups, prefix: bus, secretName: bucket}}, `, store.url)
	return fmt.Sprintf("size: %d, %s", size, strings.Replace(twoAccounts, "jetStream: {", settings, 1))
}

func applyBucketKey(s *harness.Scenario, key string) {
	s.ApplySecret("bucket", map[string][]byte{"AWS_ACCESS_KEY_ID": []byte(accessKey), "AWS_SECRET_ACCESS_KEY": []byte(key)})
}

func startBackup(s *harness.Scenario, job string) {
	s.T.Helper()
	s.WaitExists("cronjob/bus-nats-backup")
	s.Kubectl("create", "job", job, "--from=cronjob/bus-nats-backup")
}

func waitBackupFails(s *harness.Scenario, text string) {
	s.T.Helper()
	s.WaitFor(bus, harness.Condition{Type: "BackedUp", Status: metav1.ConditionFalse, Reason: "BackupFailed", Message: text})
}

// backUp returns the name of a new backup.
func backUp(s *harness.Scenario, job string) (name string) {
	s.T.Helper()
	const path = ".status.backup.lastSuccess.name"
	before := s.Field(bus, path)
	startBackup(s, job)
	s.Eventually("backup "+job+" has succeeded", func() error {
		if name = s.Field(bus, path); name == before {
			return errors.New(s.Field(bus, ".status.backup.lastFailure.message"))
		}
		return nil
	})
	return name
}

func TestBackupAndRestore(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	outer := harness.Start(t, harness.Options{})
	store := startObjectStore(outer.AnotherNamespace())
	s := outer.AnotherNamespace()
	s.Patience = 5 * time.Minute
	install := func(key string) {
		applyAccounts(s)
		applyBucketKey(s, key)
		applyCluster(s, "bus", newer, backedUp(store, 3))
	}
	install(secretKey)
	s.WaitReady(bus)
	s.WaitFor(bus, harness.Condition{Type: "Restored", Status: metav1.ConditionFalse, Message: "had no backup"})

	shop, audit := jetStreamOf(s, "shop"), jetStreamOf(s, "audit")
	fill(s, shop, nats.StreamConfig{Name: "replicated", Replicas: 3})
	fill(s, shop, nats.StreamConfig{Name: "memory", Storage: nats.MemoryStorage})
	fill(s, audit, nats.StreamConfig{Name: "single"})
	prices, err := shop.CreateKeyValue(&nats.KeyValueConfig{Bucket: "prices", Replicas: 3})
	s.Must(err)
	waitRouted(s, shop, "$KV.prices.tea")
	_, err = prices.PutString("tea", "4")
	s.Must(err)
	files, err := audit.CreateObjectStore(&nats.ObjectStoreConfig{Bucket: "files"})
	s.Must(err)
	waitRouted(s, audit, "$O.files.C.chunk", "$O.files.M.name")
	report := bytes.Repeat([]byte("report "), 500_000)
	_, err = files.PutBytes("report", report)
	s.Must(err)
	traffic := clients.StartJetStream(s, connect(s, s.Host("bus"), nats.UserInfo("shop", "secret")))

	backUp(s, "oldest")
	underTraffic := backUp(s, "under-traffic")
	traffic.Stop()
	latest := backUp(s, "latest")
	s.WaitFor(bus, harness.Condition{Type: "BackedUp", Status: metav1.ConditionFalse, Reason: "BackupIncomplete", Message: "stream shop/memory is in memory"})

	applyBucketKey(s, "wrong")
	startBackup(s, "wrong-key")
	waitBackupFails(s, "signature")
	applyBucketKey(s, secretKey)
	store.freeze(func() {
		startBackup(s, "killed")
		s.Kubectl("wait", "job/killed", "--for=jsonpath={.status.ready}=1", "--timeout=2m")
		s.Kubectl("delete", "pod", "--selector=job-name=killed")
		waitBackupFails(s, "Job killed failed")
	})
	s.WaitReady(bus)

	s.Kubectl("delete", "namespace", s.Namespace, "--timeout=5m")
	if got := store.backups(); strings.Join(got, " ") != underTraffic+" "+latest {
		t.Errorf("the bucket has the backups %q", got)
	}
	corrupted := "bus/" + latest + "/shop/replicated/stream.tar.s2"
	intact := store.get(corrupted)
	store.put(corrupted, intact[:len(intact)-1])

	s.Kubectl("create", "namespace", s.Namespace)
	install("wrong")
	s.WaitStalled(bus, "signature")
	applyBucketKey(s, secretKey)
	s.WaitStalled(bus, "does not match its checksum")
	if connection, err := dial(s.Host("bus"), nats.UserInfo("shop", "secret")); err == nil {
		connection.Close()
		t.Error("a client connects before the restore has ended")
	}
	store.put(corrupted, intact)
	s.WaitReady(bus)
	s.WaitFor(bus, harness.Condition{Type: "Restored", Message: latest})

	shop, audit = jetStreamOf(s, "shop"), jetStreamOf(s, "audit")
	expectFilled(s, shop, "replicated")
	expectFilled(s, audit, "single")
	traffic.ExpectAllStored()
	expectAudit := func() {
		files, err = audit.ObjectStore("files")
		s.Must(err)
		if got, err := files.GetBytes("report"); err != nil || !bytes.Equal(got, report) {
			t.Errorf("the object has %d bytes: %v", len(got), err)
		}
	}
	expectAudit()
	prices, err = shop.KeyValue("prices")
	s.Must(err)
	if price, err := prices.Get("tea"); err != nil || string(price.Value()) != "4" {
		t.Errorf("the value is %v: %v", price, err)
	}

	s.Must(audit.DeleteStream("single"))
	s.Must(audit.DeleteObjectStore("files"))
	directory := t.TempDir()
	for object := range store.ListObjectsIter(t.Context(), "backups", minio.ListObjectsOptions{Prefix: "bus/" + latest + "/audit/", Recursive: true}) {
		s.Must(store.FGetObject(t.Context(), "backups", object.Key, directory+"/"+object.Key, minio.GetObjectOptions{}))
	}
	s.Run(natsCommand.Unpack(s, "nats"), "--server", s.Host("bus"), "--user=audit", "--password=secret", "--timeout", time.Minute.String(), "account", "restore", directory+"/bus/"+latest+"/audit")
	expectFilled(s, audit, "single")
	expectAudit()
}
