import { expect, test } from "bun:test";
import { Simulation } from "./simulation.ts";

// A long run: SIMULATION_STEPS=2000 SIMULATION_SEED=7 scripts/test test/team/simulation.test.ts
const steps = Number(process.env.SIMULATION_STEPS ?? 60);
const seed = Number(process.env.SIMULATION_SEED ?? 1);

test(
  `three clones lose nothing in ${steps} random steps with killed processes (seed ${seed})`,
  () => {
    const simulation = new Simulation(seed);
    for (let step = 0; step < steps; step++) simulation.step();
    simulation.finish();
    const { clones, constraints, dependencies } = simulation;
    if (process.env.SIMULATION_STEPS) console.log(simulation.tally());
    expect(constraints.size).toBeGreaterThan(0);

    for (const clone of clones) {
      const { units } = clone.json("summary", ".");
      const stated = units.flatMap((unit) =>
        [...unit.constraints, ...unit.earlier_constraints].map((text) => `${unit.anchor.name}: ${text}`),
      );
      expect(stated.sort()).toEqual([...constraints].sort());

      const ask = (...flags) => clone.json("deps", "lib.ts", "--max-results", "0", "--no-callers", ...flags);
      const [indexed, linear] = [ask(), ask("--no-index", "--scan-limit", "0")];
      expect([indexed.stats.scan_method, linear.stats.scan_method]).toEqual(["reverse_index", "linear"]);
      expect(indexed.dependents).toEqual(linear.dependents);
      const natures = indexed.dependents.flatMap((each) =>
        [each, ...each.earlier].map(({ nature }) => `${each.anchor}: ${nature}`),
      );
      expect(natures.sort()).toEqual([...dependencies].sort());
    }
    expect(new Set(clones.map((clone) => clone.git("rev-parse", "HEAD", "refs/notes/ultragit"))).size).toBe(1);
  },
  120_000 + steps * 5000,
);
