import { expect, test } from "bun:test";
import { Simulation } from "./simulation/steps.ts";

// A long run: SIMULATION_STEPS=500 SIMULATION_SEEDS=1,2,3 scripts/test test/team/simulation.test.ts
// A run that fails keeps its clones and a log of its steps, and says where.
const steps = Number(process.env.SIMULATION_STEPS ?? 60);
const seeds = (process.env.SIMULATION_SEEDS ?? "1").split(",").map(Number);

test.each(seeds)(
  `four clones lose and misplace no note in ${steps} random steps with killed processes (seed %i)`,
  (seed) => {
    const simulation = new Simulation(seed);
    const tally = simulation.run(steps);
    if (process.env.SIMULATION_STEPS) console.log(JSON.stringify({ seed, ...tally }));
    expect(tally.notes.inForce).toBeGreaterThan(0);
    expect(tally.notes.waiting).toBeLessThanOrEqual(tally.notes.written / 20);
    if (steps >= 500) expect(tally.skipped).toEqual([]);
    expect(tally.placementsChecked).toBeGreaterThan(0);
  },
  600_000 + steps * 20_000,
);
