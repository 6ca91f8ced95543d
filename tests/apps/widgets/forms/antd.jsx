import * as A from "antd";
import { boats, PORTS, show } from "../sample.js";
import { state } from "../state.js";

const optionsOf = (labels) => labels.map((label) => ({ label, value: label.toLowerCase() }));
const coasts = [
  { label: "North Sea", value: "north", children: optionsOf(PORTS.slice(0, 2)) },
  { label: "Atlantic", value: "atlantic", children: optionsOf(PORTS.slice(2, 4)) },
];
const keepFile = ({ name }) => {
  state.file = name;
  return false;
};

const FIELDS = {
  Boat: <A.Select options={optionsOf(boats(120).map(({ boat }) => boat))} />,
  Port: <A.Select showSearch options={optionsOf(PORTS)} />,
  Route: <A.Select mode="multiple" options={optionsOf(PORTS)} />,
  Coast: <A.Cascader options={coasts} />,
  Arrival: <A.DatePicker disabledDate={(date) => date.day() === 0} />,
  Crew: <A.InputNumber min={1} max={10} />,
  Length: <A.Slider ariaLabelForHandle="Metres" />,
  Code: <A.Input.OTP />,
};

show(
  <A.Form
    style={{ width: 560 }}
    onValuesChange={(_, values) => Object.assign(state, values, { arrival: values.arrival?.format("YYYY-MM-DD") })}
  >
    {Object.entries(FIELDS).map(([label, field]) => (
      <A.Form.Item key={label} label={label} name={label.toLowerCase()}>
        {field}
      </A.Form.Item>
    ))}
    <A.Upload.Dragger openFileDialogOnClick={false} beforeUpload={keepFile}>
      Drop the papers here
    </A.Upload.Dragger>
  </A.Form>,
);
