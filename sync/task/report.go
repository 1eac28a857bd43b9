package task

import (
	"cmp"
	"errors"
	"fmt"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"boathook/agent/api"
	"boathook/sync/agent"
	"boathook/sync/app"
	"boathook/sync/observed"
)

// Progress is an optional interface for a task's result. Without it, every attempt that succeeds is the last.
type Progress interface {
	// Unfinished reports whether another attempt is needed.
	Unfinished() bool
}

// report is how an attempt has ended.
type report[Result any] struct {
	result Result
	// failure says why the attempt failed. The result is then empty.
	failure string
}

func (r *report[Result]) done() bool {
	progress, repeats := any(&r.result).(Progress)
	return r.failure == "" && (!repeats || !progress.Unfinished())
}

// Answer returns what the agent's container in a Job has ended with: a result, or the reason why it failed.
func Answer[Result any](req *app.Request, job *observed.Object) (result Result, failure string, answered bool) {
	for _, pod := range podsOf(req, job) {
		if exit := exitOf(pod); exit != nil {
			report := decode[Result](exit)
			return report.result, report.failure, true
		}
	}
	return result, "", false
}

// WhyNotStarted says what keeps a Job's pod from starting, such as a missing Secret, or returns "".
func WhyNotStarted(req *app.Request, job *observed.Object) string {
	for _, pod := range podsOf(req, job) {
		why, failing := pod.Trouble()
		if exitOf(pod) == nil && pod.Phase != corev1.PodFailed && !pod.Terminating() && (failing || pod.Condition(corev1.PodScheduled).Status == corev1.ConditionFalse) {
			return why
		}
	}
	return ""
}

// readReport returns what a Job reported, or nil if it has not ended.
func readReport[Result any](req *app.Request, name string) *report[Result] {
	job := req.Child(observed.Jobs, name)
	if job == nil {
		return nil
	}
	if result, failure, answered := Answer[Result](req, job); answered {
		return &report[Result]{result, failure}
	}
	var status batchv1.JobStatus
	if job.DecodeStatus(&status) != nil {
		return &report[Result]{failure: "its Job cannot be read"}
	}
	for _, condition := range status.Conditions {
		// The pod of a complete Job has written a report. The pod cache may be behind, so we wait a while for it.
		overdue := condition.Type == batchv1.JobComplete && req.HasPassed(app.FastDeadline, condition.LastTransitionTime.Time)
		if condition.Status == corev1.ConditionTrue && (condition.Type == batchv1.JobFailed || overdue) {
			return &report[Result]{failure: fmt.Sprintf("its Job ended (%s) without a report", cmp.Or(condition.Reason, string(condition.Type)))}
		}
	}
	return nil
}

// decode reads the agent's answer. A result counts only with exit code 0.
func decode[Result any](exit *corev1.ContainerStateTerminated) *report[Result] {
	result, err := api.DecodeAnswer[Result](exit.Message)
	if failure, answered := errors.AsType[api.Failure](err); answered {
		return &report[Result]{failure: string(failure)}
	}
	if err != nil || exit.ExitCode != 0 {
		return &report[Result]{failure: fmt.Sprintf("it ended with exit code %d (%s) and no readable report", exit.ExitCode, exit.Reason)}
	}
	return &report[Result]{result: result}
}

// podsOf returns the pods of a Job, which may be nil.
func podsOf(req *app.Request, job *observed.Object) (pods []*observed.Pod) {
	for _, pod := range req.Pods() {
		if owner := pod.Controller(); job != nil && owner != nil && owner.UID == job.UID && owner.Name == job.Name {
			pods = append(pods, pod)
		}
	}
	return pods
}

// exitOf returns nil until the agent's container has ended.
func exitOf(pod *observed.Pod) *corev1.ContainerStateTerminated {
	for _, container := range pod.Containers {
		if container.Name == agent.ContainerName {
			return container.State.Terminated
		}
	}
	return nil
}
