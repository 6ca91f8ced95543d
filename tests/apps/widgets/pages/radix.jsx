import { Accordion, AlertDialog, Popover, RadioGroup, Select, Switch, Tabs, ToggleGroup } from "radix-ui";
import Choice from "react-select";
import { PORTS, show } from "../sample.js";

const panel = { background: "white", border: "1px solid", padding: 8 };
const options = PORTS.map((port) => ({ value: port, label: port }));

show(
  <form style={{ display: "grid", gap: 12, width: 420 }}>
    <Tabs.Root defaultValue="trip">
      <Tabs.List>
        <Tabs.Trigger value="trip">Trip</Tabs.Trigger>
        <Tabs.Trigger value="log">Log</Tabs.Trigger>
      </Tabs.List>
      <Tabs.Content value="trip">Three nights along the coast.</Tabs.Content>
    </Tabs.Root>
    <Select.Root name="start" defaultValue="Dover">
      <Select.Trigger aria-label="Start">
        <Select.Value />
      </Select.Trigger>
      <Select.Content style={panel}>
        {PORTS.slice(0, 8).map((port) => (
          <Select.Item key={port} value={port}>
            <Select.ItemText>{port}</Select.ItemText>
          </Select.Item>
        ))}
      </Select.Content>
    </Select.Root>
    <RadioGroup.Root name="rig" defaultValue="sloop">
      <RadioGroup.Item value="sloop">Sloop</RadioGroup.Item>
      <RadioGroup.Item value="ketch">Ketch</RadioGroup.Item>
    </RadioGroup.Root>
    <Switch.Root name="pilot">Pilot on board</Switch.Root>
    <ToggleGroup.Root type="multiple">
      <ToggleGroup.Item value="fuel">Fuel</ToggleGroup.Item>
      <ToggleGroup.Item value="ice">Ice</ToggleGroup.Item>
    </ToggleGroup.Root>
    <Accordion.Root type="single" defaultValue="rules">
      <Accordion.Item value="rules">
        <Accordion.Trigger>Harbour rules</Accordion.Trigger>
        <Accordion.Content>No wake inside the mole.</Accordion.Content>
      </Accordion.Item>
    </Accordion.Root>
    <Popover.Root defaultOpen>
      <Popover.Trigger>Weather</Popover.Trigger>
      <Popover.Content side="right" style={panel}>
        Wind west, force five. <Popover.Close>Noted</Popover.Close>
      </Popover.Content>
    </Popover.Root>
    <AlertDialog.Root>
      <AlertDialog.Trigger>Call off</AlertDialog.Trigger>
      <AlertDialog.Portal>
        <AlertDialog.Overlay style={{ position: "fixed", inset: 0, background: "#0007" }} />
        <AlertDialog.Content style={{ ...panel, position: "fixed", top: 120, left: 480 }}>
          <AlertDialog.Title>Call off the trip?</AlertDialog.Title>
          <AlertDialog.Description>The deposit is kept.</AlertDialog.Description>
          <AlertDialog.Cancel>Sail anyway</AlertDialog.Cancel>
        </AlertDialog.Content>
      </AlertDialog.Portal>
    </AlertDialog.Root>
    <Choice isMulti inputId="stops" aria-label="Stops" options={options} defaultValue={options.slice(3, 5)} />
  </form>,
);
