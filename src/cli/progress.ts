import type { Reporter } from "../support/reporter.ts";

interface Task {
  readonly label: string;
  readonly total: number | undefined;
  done: number;
}

const DELAY_MS = 400;
const REDRAW_MS = 100;

/** Tasks may overlap. The line shows the newest one that is still running, and the time since the first began. */
export function openProgressLine(draw: (text: string) => void, clear: () => void): Reporter["progress"] {
  const tasks: Task[] = [];
  let [start, due] = [0, 0];
  let timer: Timer | undefined;
  const redraw = (): void => {
    const [now, task] = [performance.now(), tasks.at(-1)];
    if (!task || now < due) return;
    due = now + REDRAW_MS;
    const { label, done, total } = task;
    const amount = total === undefined ? (done > 0 ? ` ${done}` : "") : ` ${done}/${total}`;
    draw(`${label}…${amount} (${Math.round((now - start) / 1000)} s)`);
  };
  return (label, total) => {
    const task: Task = { label, total, done: 0 };
    if (tasks.push(task) === 1) {
      start = performance.now();
      due = start + DELAY_MS;
      timer = setInterval(redraw, REDRAW_MS).unref();
    }
    return {
      // This redraws too, because synchronous work blocks the timer.
      advance(steps = 1) {
        task.done += steps;
        redraw();
      },
      [Symbol.dispose]() {
        if (tasks.includes(task)) tasks.splice(tasks.indexOf(task), 1);
        if (tasks.length > 0) return;
        clearInterval(timer);
        clear();
      },
    };
  };
}
