// Rotate a digit, and see how the sub-networks vote.
{
  const { mount, add, scale, format } = window.figures;
  const { data, part } = mount(
    "digit",
    `<div class="controls">
      <label class="slider">Angle <input data-part="angle" type="range" min="0" value="0"></label>
      <b data-part="degrees" aria-hidden="true"></b>
      <fieldset data-part="digits"><legend>Digit</legend></fieldset>
    </div>
    <div class="panels uneven">
      <canvas data-part="image" role="img"></canvas>
      <svg data-part="votes" viewBox="0 0 380 200" role="img"></svg>
    </div>
    <div class="readout" role="status">
      <span>Prediction <b data-part="prediction"></b></span>
      <span>Confidence <b data-part="confidence"></b></span>
      <span>Mutual information <b data-part="information"></b> bits</span>
    </div>`,
  );
  const SIDE = 28;
  const x = scale([0, 9], [20, 360]);
  const height = scale([0, data.passes], [0, 140]);

  // The pixels come as one byte each, in base 64. They set the opacity of the ink.
  function drawImage(canvas, pixels) {
    const image = new ImageData(SIDE, SIDE);
    [...atob(pixels)].forEach((byte, pixel) => (image.data[4 * pixel + 3] = byte.charCodeAt(0)));
    canvas.width = canvas.height = SIDE;
    canvas.getContext("2d").putImageData(image, 0, 0);
  }

  function drawVotes(svg, votes, label) {
    svg.replaceChildren();
    votes.forEach((count, digit) => {
      const bar = { x: x(digit) - 14, y: 160 - height(count), width: 28, height: height(count) };
      add(svg, "rect", { class: digit === label ? "blue solid" : "orange solid", ...bar });
      if (count) add(svg, "text", { x: x(digit), y: bar.y - 5 }, count);
      add(svg, "text", { class: "strong", x: x(digit), y: 177 }, digit);
    });
    add(svg, "line", { class: "grey", x1: 0, x2: 380, y1: 160, y2: 160 });
    add(svg, "text", { x: 190, y: 196 }, "votes for each class");
    const cast = votes.flatMap((count, digit) => (count ? `${count} for ${digit}` : []));
    svg.ariaLabel = `Votes: ${cast.join(", ")}`;
  }

  function update() {
    const digit = data.digits[part("digits").querySelector(":checked").value];
    const step = part("angle").valueAsNumber;
    const degrees = `${data.angles[step]}°`;
    part("degrees").textContent = part("angle").ariaValueText = degrees;
    part("image").ariaLabel = `A handwritten ${digit.label}, rotated by ${degrees}`;
    drawImage(part("image"), digit.pixels[step]);
    drawVotes(part("votes"), digit.votes[step], digit.label);
    part("prediction").textContent = digit.prediction[step];
    part("confidence").textContent = `${format(100 * digit.confidence[step], 0)}%`;
    part("information").textContent = format(digit.information[step]);
  }

  data.digits.forEach(({ label }, value) => {
    const radio = `<input type="radio" name="digit" value="${value}" ${value ? "" : "checked"}>`;
    part("digits").insertAdjacentHTML("beforeend", `<label>${radio} ${label}</label>`);
  });
  part("angle").max = data.angles.length - 1;
  part("angle").addEventListener("input", update);
  part("digits").addEventListener("change", update);
  update();
}
