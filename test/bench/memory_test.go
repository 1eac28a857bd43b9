package bench

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// BenchmarkResidentMemory runs the built binary, under 64 callers that send the largest recording.
func BenchmarkResidentMemory(b *testing.B) {
	const callers, callsEach = 64, 10
	if _, err := os.Stat("/proc/self/status"); err != nil {
		b.Skip("this needs Linux")
	}
	server := exec.CommandContext(b.Context(), "../../bin/boathook", "serve", "--listen", "127.0.0.1:0")
	log, err := server.StderrPipe()
	if err != nil || server.Start() != nil {
		b.Fatal("run make build first")
	}
	b.Cleanup(func() { _ = server.Wait() }) // The end of the benchmark has killed it.
	var first struct{ Address string }
	if line, _ := bufio.NewReader(log).ReadBytes('\n'); json.Unmarshal(line, &first) != nil {
		b.Fatalf("the first line of the log is %q", line)
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()

	client := http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: callers}}
	var answered, refused atomic.Int64
	call := func(body []byte) {
		response, err := client.Post("http://"+first.Address+"/sync", "application/json", bytes.NewReader(body))
		if err != nil {
			refused.Add(1) // A 429 can close the connection while the body is still being sent.
			return
		}
		defer response.Body.Close()
		if _, _ = io.Copy(io.Discard, response.Body); response.StatusCode == http.StatusOK {
			answered.Add(1)
		} else {
			refused.Add(1)
		}
	}
	call(recorded(b, "brokers-6"))
	atRest, largest := mebibytes(b, server.Process.Pid, "VmRSS:"), recorded(b, "brokers-60")
	for b.Loop() {
		var calling sync.WaitGroup
		for range callers {
			calling.Go(func() {
				for range callsEach {
					call(largest)
				}
			})
		}
		calling.Wait()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(len(largest))/1000, "request-kB")
	b.ReportMetric(atRest, "MiB-at-rest")
	b.ReportMetric(mebibytes(b, server.Process.Pid, "VmHWM:"), "MiB-at-peak")
	b.ReportMetric(100*float64(answered.Load())/float64(answered.Load()+refused.Load()), "%-answered")
}

func mebibytes(b *testing.B, process int, field string) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", process))
	_, value, _ := strings.Cut(string(status), field)
	var kibibytes float64
	if _, scanErr := fmt.Sscan(value, &kibibytes); err != nil || scanErr != nil {
		b.Fatal(err, scanErr)
	}
	return kibibytes / 1024
}
