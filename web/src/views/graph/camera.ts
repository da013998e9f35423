// Pan and zoom over a drawing, by pointer, wheel, pinch and keys.

const [LEAST_SCALE, MOST_SCALE] = [0.03, 4];
const KEY_PAN_PIXELS = 60;
const DRAG_THRESHOLD_PIXELS = 4;
export const ZOOM_STEP = 1.3;

interface Point {
  x: number;
  y: number;
}

export class Camera {
  /** Whether the last press moved far enough not to be a click. */
  dragged = false;
  private offset: Point = { x: 0, y: 0 };
  private scale = 1;
  private travelled = 0;
  private readonly pointers = new Map<number, Point>();

  constructor(
    private readonly frame: HTMLElement,
    private readonly drawing: HTMLElement,
  ) {
    frame.addEventListener("pointerdown", (event) => this.press(event));
    frame.addEventListener("pointermove", (event) => this.drag(event));
    for (const type of ["pointerup", "pointercancel", "pointerleave"] as const) {
      frame.addEventListener(type, ({ pointerId }) => this.pointers.delete(pointerId));
    }
    frame.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    frame.addEventListener("keydown", (event) => this.key(event));
  }

  /** Shows the whole drawing, or its top if that would take a scale below `least`. */
  fit(least = LEAST_SCALE): void {
    const { clientWidth: width, clientHeight: height } = this.frame;
    const { offsetWidth, offsetHeight } = this.drawing;
    this.scale = Math.max(least, Math.min(1, (0.96 * width) / offsetWidth, (0.96 * height) / offsetHeight));
    this.offset = {
      x: (width - offsetWidth * this.scale) / 2,
      y: Math.max(8, (height - offsetHeight * this.scale) / 2),
    };
    this.pan(0, 0);
  }

  /** Centres an element, unless it is in sight. */
  reveal(element: Element): void {
    const [frame, box] = [this.frame.getBoundingClientRect(), element.getBoundingClientRect()];
    if (box.left >= frame.left && box.right <= frame.right && box.top >= frame.top && box.bottom <= frame.bottom)
      return;
    this.pan(
      (frame.left + frame.right - box.left - box.right) / 2,
      (frame.top + frame.bottom - box.top - box.bottom) / 2,
    );
  }

  zoom(factor: number, at: Point = { x: this.frame.clientWidth / 2, y: this.frame.clientHeight / 2 }): void {
    const applied = Math.min(MOST_SCALE, Math.max(LEAST_SCALE, this.scale * factor)) / this.scale;
    this.scale *= applied;
    this.pan((at.x - this.offset.x) * (1 - applied), (at.y - this.offset.y) * (1 - applied));
  }

  private pan(x: number, y: number): void {
    this.offset = { x: this.offset.x + x, y: this.offset.y + y };
    this.drawing.style.transform = `translate(${this.offset.x}px, ${this.offset.y}px) scale(${this.scale})`;
  }

  private pointOf({ clientX, clientY }: MouseEvent): Point {
    const { left, top } = this.frame.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  private press(event: PointerEvent): void {
    this.pointers.set(event.pointerId, this.pointOf(event));
    [this.dragged, this.travelled] = [false, 0];
  }

  private drag(event: PointerEvent): void {
    const [before, now] = [this.pointers.get(event.pointerId), this.pointOf(event)];
    if (!before) return;
    const distance = (a: Point, b: Point): number => Math.hypot(a.x - b.x, a.y - b.y);
    const other = [...this.pointers.values()].find((point) => point !== before);
    this.pointers.set(event.pointerId, now);
    this.travelled += distance(before, now);
    this.dragged = this.travelled > DRAG_THRESHOLD_PIXELS;
    if (other) this.zoom(distance(now, other) / Math.max(1, distance(before, other)), other);
    else this.pan(now.x - before.x, now.y - before.y);
  }

  /** The wheel belongs to the page until the graph has been clicked. */
  private wheel(event: WheelEvent): void {
    if (!event.ctrlKey && !this.frame.matches(":focus-within")) return;
    event.preventDefault();
    this.zoom(Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.002)), this.pointOf(event));
  }

  private key(event: KeyboardEvent): void {
    const actions: Record<string, () => void> = {
      ArrowLeft: () => this.pan(KEY_PAN_PIXELS, 0),
      ArrowRight: () => this.pan(-KEY_PAN_PIXELS, 0),
      ArrowUp: () => this.pan(0, KEY_PAN_PIXELS),
      ArrowDown: () => this.pan(0, -KEY_PAN_PIXELS),
      "+": () => this.zoom(ZOOM_STEP),
      "=": () => this.zoom(ZOOM_STEP),
      "-": () => this.zoom(1 / ZOOM_STEP),
      "0": () => this.fit(),
    };
    const action = actions[event.key];
    if (!action || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  }
}
